"""What llama.cpp evaluates, by its own count."""

from dataclasses import replace

from lifelog_models.models import Models
from lifelog_models.types import Prompt, Role
from tests.support.making import files_holding, picture

STORY = " ".join(f"On day {number} it rained." for number in range(12))


def test_a_saved_prefix_holds_no_text_of_a_prompt_and_gives_the_same_reply(inventory, tmp_path):
    (tmp_path / "smolvlm-256m").symlink_to(inventory.locate(Role.LANGUAGE).parts["model"].parent)
    own, replies, files = replace(inventory, folder=tmp_path), [], []
    prompt = Prompt("Answer.", examples=((STORY, "Rain."),), max_tokens=8)
    models = Models(own)
    for text in ("What fell?", "The code is marzipan.", "What fell?", "What fell?"):
        replies.append(models.complete(prompt.on(text)))
        (file,) = own.prefixes.iterdir()
        files.append(file.read_bytes())
        if len(replies) == 3:
            file.write_bytes(files[0][:1000])  # A damaged one is made again.
    assert models.usage().read < 60
    models.close()
    assert replies[0] == replies[2] == replies[3] and files[0] == files[1] == files[2]
    assert len(files[3]) == len(files[0])  # Batches follow the clock, and so does the rounding.
    assert not files_holding(own.prefixes, b"marzipan")


def test_a_reused_prefix_gives_the_same_text_and_nothing_outlives_the_question(models):
    first, second = (Prompt("", f"{STORY} {end}", max_tokens=8) for end in ("Why?", "What fell?"))
    afresh, whole = models.complete(second), models.usage()
    assert whole.cached == 0
    with models.question():
        models.complete(first)
        before = models.usage()
        assert models.complete(second) == afresh
        assert models.usage().read - before.read < whole.read / 5
    assert before.cached > 0 == models.usage().cached


def test_a_picture_leaves_nothing_that_a_text_could_be_matched_with(models):
    with models.question():
        models.complete(Prompt("", STORY, (picture(),), max_tokens=1))
        assert models.usage().cached == 0
