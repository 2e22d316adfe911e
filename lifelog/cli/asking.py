"""ask, chat and remember."""

import sys
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.output import notice, record_line, show
from lifelog.cli.shared import Batch, Json, connect, queries, time_option

if TYPE_CHECKING:
    from lifelog.recall.chat import Answer

app = typer.Typer()


def answer_lines(answer: "Answer") -> Iterator[str]:
    yield from answer.answer.splitlines()
    yield from (f"  [{n}] {record_line(record)}" for n, record in enumerate(answer.citations, 1))


def dialogue_lines(questions: Iterable[str], answers: Iterable["Answer"]) -> Iterator[str]:
    for question, answer in zip(questions, answers, strict=True):
        yield from (f"> {question}", *answer_lines(answer), "")


@app.command()
def ask(
    question: Annotated[str | None, typer.Argument()] = None,
    batch: Batch = None,
    as_json: Json = False,
) -> None:
    """Answer a question, with the evidence."""
    questions = queries(question, batch)
    with connect(create=True) as service:
        answers = [service.ask(text, None, notice) for text in questions]
    if batch:
        show(answers, as_json, lambda _: dialogue_lines(questions, answers))
    else:
        show(answers[0], as_json, answer_lines)


@app.command()
def chat(as_json: Json = False) -> None:
    """Hold a conversation, a question a line. End it with Ctrl-D."""
    answers: list[Answer] = []
    with connect(create=True) as service:
        service.status()  # Any passphrase is asked for before the first question.
        while True:
            if sys.stdin.isatty():
                print("> ", end="", file=sys.stderr, flush=True)
            if not (line := sys.stdin.readline()):
                break
            if line.strip():
                answers.append(
                    service.ask(line, answers[-1].conversation if answers else None, notice)
                )
                if not as_json:
                    show(answers[-1], False, answer_lines)
    show(answers, as_json, lambda _: ())


@app.command()
def remember(
    text: str,
    at: Annotated[datetime | None, time_option("Since when it holds.")] = None,
    as_json: Json = False,
) -> None:
    """State a fact as the owner."""
    with connect(create=True) as service:
        show(service.remember(text, at), as_json, lambda fact: [record_line(fact)])
