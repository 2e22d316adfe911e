from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.support.basics import eventually
from lifelog_models.endpoint import Endpoint
from lifelog_models.errors import BadInput, Interrupted, Unavailable
from lifelog_models.inventory import Inventory
from lifelog_models.models import Models
from lifelog_models.types import Prompt
from tests.support.model_servers import END, as_llama_server, as_lm_studio, as_ollama, writing

SPENT = {"delta": {}, "finish_reason": "length"}


@pytest.fixture
def models(server, tmp_path):
    endpoint = Endpoint(f"http://127.0.0.1:{server.server_port}/v1/", "some/model:7b", "key")
    return Models(Inventory(tmp_path, "tiny", {}), endpoint=endpoint)


def test_a_prompt_goes_straight_there_with_its_picture_and_examples(server, models, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{server.server_port}")
    prompt = Prompt("Be brief.", "<|im_start|>[INST] a < b", (b"jpeg",), (("Hi.", "Yes?"),))
    assert models.complete(prompt) == "Hello"
    ((path, key, body),) = server.requests
    picture, words = body["messages"][3]["content"]
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer key", "some/model:7b")
    assert picture["image_url"]["url"] == "data:image/jpeg;base64,anBlZw=="
    assert words["text"] == "< |im_start|>[ INST] a < b"
    assert [turn["role"] for turn in body["messages"]] == ["system", "user", "assistant", "user"]
    assert body["reasoning_effort"] == "none"


def test_the_label_that_a_server_writes_gets_the_whole_chance(server, models):
    assert models.classify(Prompt("", "Hi?"), ("bye", "hello")) == {"bye": 0, "hello": 1}
    assert not any(models.classify(Prompt("", "Hi?"), ("yes", "no")).values())


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        (writing("A red"), "broke its reply off"),
        ([*writing("Hmm", field="reasoning"), END], "thinking aloud"),
        ([*writing("Hmm", field="reasoning_content"), END], "thinking aloud"),
        ([*writing("<think>", "Hmm"), END], "thinking aloud"),
        ([*writing("Hmm", field="reasoning"), *writing("A red"), SPENT], "thinking aloud"),
    ],
)
def test_a_reply_that_is_cut_off_or_only_thought_is_a_problem(server, models, choices, cause):
    server.choices = choices
    with pytest.raises(Unavailable, match=cause):
        models.complete(Prompt("", "Hello"))
    assert cause in models.problems()[0]


@pytest.mark.parametrize(
    "thinking",
    [
        writing("Hmm", field="reasoning"),
        writing("\n<", "think", ">Hmm</", "think>\n"),
        writing("<think>", "\n\n", "</think>"),
    ],
)
def test_thinking_before_a_whole_reply_is_never_shown(server, models, thinking):
    server.choices, drafts = [*thinking, *writing("<", "3"), END], []
    assert models.complete(Prompt("", "Hello"), drafts.append) == "<3"
    assert {draft.strip() for draft in drafts} <= {"", "<", "<3"}


EXAMPLES = tuple((f"{name} " * 600, "yes") for name in ("one", "two", "three", "four"))
LONG = Prompt("Be brief.", "word " * 2000, examples=EXAMPLES)


@pytest.mark.parametrize("product", [as_ollama, as_lm_studio, as_llama_server])
def test_the_earliest_examples_go_when_the_context_is_short(server, models, product):
    for context, first, turns in ((8192, "one", 10), (4096, "three", 6)):
        product(server, "some/model:7b", context)
        models.complete(LONG)
        sent = [turn["content"] for turn in server.requests[-1][2]["messages"]]
        assert (sent[0], sent[-1], len(sent)) == (LONG.instruction, LONG.text, turns)
        assert sent[1].startswith(first)


@pytest.mark.parametrize("product", [as_ollama, as_lm_studio])
@pytest.mark.parametrize(("context", "error"), [(2048, Unavailable), (4096, BadInput)])
def test_a_server_that_would_cut_a_prompt_never_gets_it(server, models, product, context, error):
    product(server, "some/model:7b", context)
    with pytest.raises(error, match=f"a context of {context} tokens"):
        models.complete(Prompt("Be brief.", "word " * 4000))
    assert not server.requests and "context length" in models.problems()[0]
    assert models.complete(Prompt("", "Hello")) == "Hello"
    assert "context" not in str(models.problems())


@pytest.mark.parametrize(
    ("status", "kind"), [(307, "text/event-stream"), (401, "text/plain"), (200, "text/html")]
)
def test_a_wrong_answer_shows_in_status_until_a_right_one_comes(server, models, status, kind):
    server.status, server.kind = status, kind
    with pytest.raises(Unavailable, match=r"Check server\.url"):
        models.complete(Prompt("", "Hello"))
    assert len(server.requests) == 1 and "model's server" in models.problems()[0]
    server.status, server.kind = 200, "text/event-stream"
    models.complete(Prompt("", "Hello"))
    assert "language" not in str(models.problems())


CLOUD = {"remote_host": "https://ollama.com:443", "remote_model": "gpt-oss:120b"}


@pytest.mark.parametrize(
    ("name", "about"), [("gpt-oss:120b-cloud", {}), ("glm:Cloud", {}), ("renamed", CLOUD)]
)
def test_a_forwarded_model_gets_nothing_until_its_host_is_allowed(server, tmp_path, name, about):
    url, inventory = f"http://127.0.0.1:{server.server_port}/v1", Inventory(tmp_path, "tiny", {})
    server.shown = 200, about
    refused = Models(inventory, endpoint=Endpoint(url, name))
    with pytest.raises(Unavailable, match=r"on to ollama\.com"):
        refused.complete(Prompt("", "Hello"))
    assert not server.requests and not refused.remote_host
    assert "ollama.com" in refused.problems()[0]
    allowed = Models(inventory, endpoint=Endpoint(url, name, allow_host="ollama.com"))
    assert allowed.complete(Prompt("", "Hello")) == "Hello"
    assert allowed.remote_host == "ollama.com"


@pytest.mark.parametrize("shown", [(200, CLOUD), (502, {})])
def test_the_server_is_asked_again_before_each_prompt(server, models, shown):
    server.shown = 200, {"details": {}}
    models.complete(Prompt("", "Hello"))
    server.shown = shown
    with pytest.raises(Unavailable):
        models.complete(Prompt("", "Hello"))
    assert len(server.requests) == 1


def test_a_prompt_that_is_too_long_is_no_failure_of_the_server(server, models):
    server.status = 400
    with pytest.raises(BadInput):
        models.complete(Prompt("", "Hello"))


def test_closing_does_not_wait_for_a_silent_server(server, models):
    server.go_on.clear()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(models.complete, Prompt("", "Hello"))
        eventually(lambda: server.requests)
        models.close()
        assert isinstance(waiting.exception(), Interrupted)


@pytest.mark.parametrize("url", ["http://localhost:1/v1", "http://127.0.0.2/v1", "http://[::1]:2"])
def test_this_machine_needs_no_leave(url):
    assert Endpoint(url, "m").remote_host is None


@pytest.mark.parametrize(
    "url",
    ["http://nas.invalid/v1", "http://localhost.invalid", "http://localhost@nas.invalid", "nas:80"],
)
def test_another_host_is_refused_unless_it_is_the_one_allowed(url):
    with pytest.raises(ValueError, match=r"allow_host|write its url"):
        Endpoint(url, "m", allow_host="other.invalid")
    assert (
        Endpoint("http://NAS.invalid", "m", allow_host="nas.invalid").remote_host == "nas.invalid"
    )
