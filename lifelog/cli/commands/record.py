"""import, record, pause, resume, status, devices and upkeep."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lifelog.cli.output import notice, safe, show
from lifelog.cli.shared import Json, NoDescribe, connect, read, terminal_access, time_option
from lifelog.dates.times import minutes_and_seconds, parse_duration, spoken
from lifelog.errors import LifelogError
from lifelog.home import Home

if TYPE_CHECKING:
    from lifelog.capture.devices.feeds import Devices
    from lifelog.ingest.importer import Outcome
    from lifelog.service.service import Service
    from lifelog.service.status import Status

app = typer.Typer()

WATCH_S = 1
STATUS_S = 15
STOP_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def _headline(status: "Status") -> str:
    others = set(status.paused_by) - {"owner"}
    why = f" ({', '.join(status.paused_by).replace('_', ' ')})" if others else ""
    return status.state.capitalize() + why


def status_lines(status: "Status") -> Iterator[str]:
    until = f" until {spoken(status.paused_until)}" if status.paused_until else ""
    yield f"{_headline(status)}{until}. Clips in the backlog: {status.backlog}."
    if status.camera_off:
        yield "The camera is off. `lifelog camera on` takes it again."
    if status.deferred:
        yield f"Descriptions wait, since {status.deferred}."
    if status.erasure_pending:
        yield "What was forgotten is hidden, and waits to be erased. `lifelog upkeep` does it now."
    if status.server:
        yield f"Questions, speech and pictures go to {status.server}, as you allowed."
    if status.backed_up_at:
        yield f"The last scheduled backup is from {spoken(status.backed_up_at)}."
    for folder in status.replaced:
        yield f"A replaced vault is in {folder}. It goes when you next forget or change keys."
    yield from map(str, status.problems)


def _import_notes(outcomes: list["Outcome"]) -> Iterator[str]:
    for outcome in outcomes:
        if outcome.continued:
            yield f"{outcome.file} continues an earlier import, so only what is new was taken."
        if cut := outcome.cut_off:
            missing = f"about {minutes_and_seconds(cut.missing_s)}" if cut.missing_s else "the rest"
            yield (
                f"{outcome.file} is cut off after {minutes_and_seconds(cut.at_s)}, and "
                f"{missing} is missing. Import it again when it is whole."
            )
        if outcome.guessed_start:
            yield (
                f"{outcome.file} has no date, and is filed under when it was last changed or "
                f"copied: {spoken(outcome.guessed_start)}. --at gives a file its time."
            )
    if any(outcome.forgotten for outcome in outcomes):
        yield "To bring back what was forgotten, add --again."


@app.command("import")
def import_files(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", readable=False)],
    at: Annotated[datetime | None, time_option("When the recording began.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Also what was forgotten.")] = False,
    no_describe: NoDescribe = False,
    as_json: Json = False,
) -> None:
    """Memorize video, audio, photos, transcripts and folders of them."""
    with connect(create=True) as service:
        outcomes = service.intake.import_files(
            [path.absolute() for path in paths], at, not no_describe, notice, again
        )
        problems = map(str, service.status.read().problems)
    fields = ("file", "guessed_start", "continued", "cut_off")
    imported = [
        {name: value for name in fields if (value := getattr(outcome, name))}
        for outcome in outcomes
        if not outcome.skipped
    ]
    skipped = [{"file": o.file, "reason": o.skipped} for o in outcomes if o.skipped]
    for line in (*problems, *(f"Skipped {file['file']}: {file['reason']}." for file in skipped)):
        notice(line)
    for line in _import_notes(outcomes):
        notice(line)
    summary = f"Imported {len(imported)}, skipped {len(skipped)}."
    show({"imported": imported, "skipped": skipped}, as_json, lambda _: [summary])
    raise typer.Exit(int(any(outcome.failed for outcome in outcomes)))


@app.command()
def record(
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long.")] = None,
    camera: Annotated[str | None, typer.Option(metavar="DEVICE|FILE|none")] = None,
    microphone: Annotated[str | None, typer.Option(metavar="DEVICE|none")] = None,
    computer_audio: Annotated[
        str | None,
        typer.Option(metavar="default|DEVICE|none", help="Also record what the computer plays."),
    ] = None,
    no_describe: NoDescribe = False,
    as_json: Json = False,
) -> None:
    """Record without a window until stopped. Running this is your consent."""
    from lifelog.capture.devices import macos
    from lifelog.capture.devices.feeds import device_feeds
    from lifelog.service.ipc.session import take_over
    from lifelog.settings.schema import load_settings

    home = Home.from_environment()
    flags = {"camera": camera, "microphone": microphone, "computer_audio": computer_audio}
    given = {name: device for name, device in flags.items() if device}
    chosen = load_settings(home).model_copy(update=given)
    feeds = device_feeds(chosen.camera, chosen.microphone, chosen.computer_audio)
    macos.await_answers(feeds)
    host = take_over(home, terminal_access(create=True), "recorder", notice)
    try:
        host.service.devices.override(given)
        host.service.scheduler.start(describe=not no_describe, index=False)
        with _stop_signals() as stop:
            host.service.devices.record(feeds)
            _watch(host.service, stop, math.inf if seconds is None else seconds)
            host.service.recording.stop()  # Signals stay caught until the last clip is safe.
        notice("Finishing the last clips. Interrupt again to leave them for the next run.")
        host.service.upkeep.finish_clips(not no_describe, notice)
        show(host.service.status.read(), as_json, status_lines)
    finally:
        host.close()


@contextmanager
def _stop_signals() -> Iterator[threading.Event]:
    stop = threading.Event()
    usual = {number: signal.signal(number, lambda *_: stop.set()) for number in STOP_SIGNALS}
    yield stop
    for number, handler in usual.items():
        signal.signal(number, handler)


def _watch(service: "Service", stop: threading.Event, seconds: float) -> None:
    """Report each change of state, until the time is up or a signal comes."""
    deadline = time.monotonic() + seconds
    told: set[str] = set()
    seen: object = None
    while not stop.is_set() and (left := deadline - time.monotonic()) > 0:
        time.sleep(min(WATCH_S, left))
        recorder = service.recording.recorder
        if recorder:
            recorder.require_a_device()
        # A whole status, asked for every second, would be a fifth of what a still room costs.
        signs = service.recording.holds, recorder and recorder.problems(), time.time() // STATUS_S
        if signs != seen and not (recorder and recorder.starting()):
            seen = signs
            status = service.status.read()
            lines = [f"{_headline(status)}.", *map(str, status.problems)]
            for line in lines:
                if line not in told:
                    notice(line)
            told = set(lines)


@app.command()
def pause(
    duration: Annotated[
        str | None, typer.Option("--for", metavar="30m", help="Resume after.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Release the camera and microphone. A pause survives a restart."""
    try:
        length = None if duration is None else parse_duration(duration)
    except LifelogError as error:
        raise typer.BadParameter(safe(str(error))) from None
    with connect(create=True) as service:
        show(service.devices.pause(length), as_json, status_lines)


@app.command()
def resume(as_json: Json = False) -> None:
    """End a pause."""
    from lifelog.service.status import Status

    show(read(lambda service: service.devices.resume(), Status()), as_json, status_lines)


@app.command()
def status(as_json: Json = False) -> None:
    """Say whether Lifelog is recording, and what is wrong."""
    from lifelog.service.status import Status

    show(read(lambda service: service.status.read(), Status()), as_json, status_lines)


@app.command()
def devices(as_json: Json = False) -> None:
    """List the microphones, the cameras, and the sources of the computer's own audio."""
    from lifelog.capture.devices.feeds import list_devices

    show(list_devices(), as_json, _device_lines)


def _device_lines(found: "Devices") -> Iterator[str]:
    for kind, names in vars(found).items():
        yield f"{kind.replace('_', ' ').capitalize()}:"
        yield from (f"  {name}" for name in names or ["None was found."])


@app.command()
def upkeep(no_describe: NoDescribe = False, as_json: Json = False) -> None:
    """Do all pending work now."""
    from lifelog.service.status import Status

    done = read(lambda service: service.upkeep.run(not no_describe, notice), Status())
    show(done, as_json, status_lines)
