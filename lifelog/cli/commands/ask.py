"""ask, chat and remember."""

import sys
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.commands.forget import forget_after_asking
from lifelog.cli.output import notice, record_line, safe, show
from lifelog.cli.shared import Batch, Image, Json, connect, is_interactive, queries, time_option
from lifelog.errors import LifelogError
from lifelog_models.errors import ModelError

if TYPE_CHECKING:
    from lifelog.recall.chat.chat import Answer
    from lifelog.service.ipc.remote import Client

app = typer.Typer()
Conversation = Annotated[str | None, typer.Option(metavar="ID", help="Go on with an earlier one.")]
CHAT_HELP = "Ask or tell. `/photo FILE` attaches a photo to the next line, and `/undo` undoes."


def answer_lines(answer: "Answer") -> Iterator[str]:
    yield from answer.answer.splitlines()
    yield from (f"  [{n}] {record_line(record)}" for n, record in enumerate(answer.citations, 1))
    if answer.quoted:
        yield "  Quoted word for word. No model wrote this."
    if answer.undo:
        yield f"  To take this back: lifelog undo {answer.undo}"


def dialogue_lines(questions: Iterable[str], answers: Iterable["Answer"]) -> Iterator[str]:
    for question, answer in zip(questions, answers, strict=True):
        yield from (f"> {question}", *answer_lines(answer), "")


class Typing:
    """Shows an answer as it is written, on a terminal."""

    def __init__(self, as_json: bool) -> None:
        self._live = not as_json and sys.stdout.isatty()
        self._shown = ""

    def draft(self, text: str) -> None:
        if self._live and (text := safe(text)).startswith(self._shown):
            print(text.removeprefix(self._shown), end="", flush=True)
            self._shown = text

    def lines(self, answer: "Answer") -> Iterator[str]:
        first, *rest = answer_lines(answer)
        if safe(first).startswith(self._shown):
            yield safe(first).removeprefix(self._shown)
        else:
            yield from (" (withdrawn)", first)
        yield from rest


@app.command()
def ask(
    question: Annotated[str | None, typer.Argument()] = None,
    image: Image = None,
    conversation: Conversation = None,
    batch: Batch = None,
    voice: Annotated[bool, typer.Option("--voice", help="Say the question.")] = False,
    as_json: Json = False,
) -> None:
    """Answer a question, with the evidence."""
    if voice and (question is not None or batch):
        raise typer.BadParameter("--voice stands in place of the text and of --batch.")
    questions = [] if voice else queries(question, batch)
    typing = Typing(as_json or bool(batch))
    photo = image and image.absolute()
    with connect(create=True) as service:
        if voice:
            questions = [service.devices.listen(notice)]
            notice(f"> {questions[0]}")
        answers = [
            service.chat.ask(q, conversation, notice, typing.draft, photo) for q in questions
        ]
    if batch:
        show(answers, as_json, lambda _: dialogue_lines(questions, answers))
    else:
        show(answers[0], as_json, typing.lines)


@app.command()
def chat(conversation: Conversation = None, as_json: Json = False) -> None:
    """Hold a conversation, a message a line. Ctrl-C stops an answer, and Ctrl-D ends it."""
    answers: list[Answer] = []
    photo = None
    with connect(create=True) as service:
        service.status.read()  # Any passphrase is asked for before the first question.
        for line in _typed_lines():
            try:
                if line.lower().startswith("/photo "):
                    photo = Path(line[7:].strip(" '\"")).expanduser().absolute()
                elif line.lower() == "/undo":
                    last = next((answer.undo for answer in answers[::-1] if answer.undo), None)
                    notice(
                        f"Undone: {service.edits.undo(last)}." if last else "Nothing to undo here."
                    )
                else:
                    attached = photo
                    photo = None
                    answers.append(_exchange(service, line, conversation, attached, as_json))
                    conversation = answers[-1].conversation
            except (LifelogError, ModelError, KeyboardInterrupt) as error:
                if not is_interactive():
                    raise
                notice(str(error) or " Stopped.")
    show(answers, as_json, lambda _: ())


def _typed_lines() -> Iterator[str]:
    if is_interactive():
        notice(CHAT_HELP)
    while True:
        if is_interactive():
            print("> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line.strip()


def _exchange(
    service: "Client", line: str, conversation: str | None, photo: Path | None, as_json: bool
) -> "Answer":
    typing = Typing(as_json)
    answer = service.chat.send(line, conversation, notice, typing.draft, photo)
    if not as_json:
        show(answer, as_json=False, lines=typing.lines)
    if answer.forget and is_interactive():
        forget_after_asking(service, answer.forget)
    elif answer.forget:
        notice("Nothing was forgotten: that takes a terminal to confirm at, or `lifelog forget`.")
    return answer


@app.command()
def remember(
    text: str,
    at: Annotated[datetime | None, time_option("Since when it holds.")] = None,
    due: Annotated[
        datetime | None, time_option("Makes it a promise, due then.", ahead=True)
    ] = None,
    image: Image = None,
    as_json: Json = False,
) -> None:
    """State a fact as the owner. With a photo, "This is my bike" teaches a thing."""
    with connect(create=True) as service:
        fact = service.chat.remember(text, at, image and image.absolute(), due, notice)
    show(fact, as_json, lambda _: [record_line(fact)])
