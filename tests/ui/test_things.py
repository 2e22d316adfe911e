from lifelog_models.types import Role
from lifelog_ui.parts.cards import Card
from lifelog_ui.parts.marked import marked, picture_of
from tests.support.making import size_of
from tests.support.showing import lettering, room, view, watch

DESK, TORCH = (0, 0.5, 0.5, 0.5), (0.125, 0.5, 0.125, 0.125)


def test_a_thing_is_listed_with_its_history_and_can_be_denied_or_forgotten(user, vault, models):
    del models.names[Role.PICTURES]
    room(vault, models, -30, desk=DESK, torch=TORCH)
    room(vault, models, -20, desk=DESK, cup=TORCH)
    user.press("Things")
    user.pick("Things", "Torch")
    user.sees("on the desk", "Gone")
    user.press("Forget…")
    user.press("Forget for good")
    user.sees_no("Torch")
    user.pick("Things", "Cup")
    user.press("That is not it")
    user.sees("No things yet")
    user.type("Look for anything", "desk", enter=True)
    user.sees("Desk")


def test_an_answer_shows_the_note_with_its_words_marked(user, service, vault, models):
    watch(vault, models, view(models, lettering("Gate code <b>4471</b>")), minute=-5)
    user.say("What is the gate code?")
    user.sees("Written in view", "Gate code <b>4471</b>")
    writing = user.all(Card)[0].record
    key, plain = (
        marked(writing.evidence[0], writing.box),
        service.records.media(writing.evidence[0]),
    )
    whole = picture_of(service, key, close=False)
    assert whole != plain and size_of(whole) == size_of(plain) > size_of(picture_of(service, key))
