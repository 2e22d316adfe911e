"""The process behind `loopback`. Any failure ends it, and so does the end of its pipe.

With NAME RATE FRAMES it writes a line with the number of channels, and then blocks of samples.
Without, it writes a line for each loudspeaker that can be recorded.
"""

import signal
import sys
from typing import Any

from lifelog.capture.devices.lookup import matching
from lifelog_models.core_dumps import forbid_core_dumps

LOOK_EVERY_BLOCKS = 4


def _source(name: str) -> Any:
    import soundcard

    sources = soundcard.all_microphones(include_loopback=True)
    if name.lower() == "default":
        # A loopback has its loudspeaker's id on Windows, and that id with an ending on Linux.
        speaker = soundcard.default_speaker().id
        (found,) = (s for s in sources if s.id in (speaker, f"{speaker}.monitor") and s.isloopback)
    else:
        by_id = [source for source in sources if source.id == name]
        (found,) = by_id or matching(name, ((source.name, source) for source in sources))
    return found


def _stream(name: str, rate: int, frames: int) -> None:
    source = _source(name)
    out = sys.stdout.buffer
    # CoreAudio refuses a buffer beyond the device's own limit. SoundCard joins its small ones.
    with source.recorder(rate, blocksize=None if sys.platform == "darwin" else frames) as recorder:
        out.write(b"%d\n" % source.channels)
        while _source(name).id == source.id:
            for _ in range(LOOK_EVERY_BLOCKS):
                out.write(recorder.record(frames).astype("float32").tobytes())
                out.flush()


def _list() -> None:
    import soundcard

    # macOS has no loopback. A virtual device, such as BlackHole, is loudspeaker and microphone.
    virtual = {one.id for one in soundcard.all_speakers()} if sys.platform == "darwin" else set()
    for source in soundcard.all_microphones(include_loopback=True):
        if source.isloopback or source.id in virtual:
            sys.stdout.buffer.write(f"{source.name}\n".encode())


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A terminal signals the whole group.
    forbid_core_dumps()
    if arguments := sys.argv[1:]:
        _stream(arguments[0], *map(int, arguments[1:]))
    else:
        _list()
