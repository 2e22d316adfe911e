"""Reads video and audio files as a stream, through PyAV."""

import heapq
import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from lifelog.capture.clip import Frame, Sound
from lifelog.capture.pictures import to_jpeg
from lifelog.capture.sound import Mixer
from lifelog.errors import Unreadable
from lifelog.times import DEVICE_YEARS

FRAMES_PER_S = 5
DATE_TAGS = ("com.apple.quicktime.creationdate", "creation_time")
# Left to itself, FFmpeg also follows playlists, to other files and to the network.
FORMATS = "aac,aiff,amr,asf,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav"
OPTIONS = {"protocol_whitelist": "file", "format_whitelist": FORMATS}


def _open(path: Path) -> InputContainer:
    try:
        return av.open(str(path.absolute()), options=OPTIONS, metadata_errors="replace")
    except av.FFmpegError:
        raise Unreadable("it is not whole video or audio") from None


def recorded_at(path: Path) -> datetime | None:
    with _open(path) as container:
        tags = {name.lower(): value for name, value in container.metadata.items()}
    for tag in DATE_TAGS:
        with suppress(KeyError, ValueError):
            when = datetime.fromisoformat(tags[tag])
            if when.year in DEVICE_YEARS:
                return when if when.utcoffset() else when.astimezone()
    return None


def read_recording(path: Path) -> Iterator[Sound | Frame]:
    """Sound and frames in order of time. Each has its own pass, since files interleave badly."""
    streams: tuple[Iterator[Sound | Frame], ...] = (_sounds(path), read_frames(path))
    last = None
    for last in heapq.merge(*streams, key=lambda item: item.at):
        yield last
    if last is None:
        raise Unreadable("it has no sound or picture that can be decoded")


def read_frames(path: Path) -> Iterator[Frame]:
    with _open(path) as container:
        cover = av.stream.Disposition.attached_pic
        streams = [stream for stream in container.streams.video if not stream.disposition & cover]
        slot = -1
        for at, frame in _decode(container, streams):
            if (now := math.floor(at * FRAMES_PER_S + 1e-6)) > slot:
                slot = now
                yield Frame(at, to_jpeg(frame.to_image().rotate(frame.rotation, expand=True)))


def _sounds(path: Path) -> Iterator[Sound]:
    with _open(path) as container:
        floats, mixer = None, None
        for at, frame in _decode(container, container.streams.audio):
            shape = (frame.sample_rate, frame.layout.nb_channels)
            if not floats or not mixer or (mixer.rate, mixer.channels) != shape:
                floats, mixer = av.AudioResampler("flt"), Mixer(*shape)
            for part in floats.resample(frame):
                yield Sound(at, mixer.mix(part.to_ndarray().reshape(-1, mixer.channels).T))


def _decode(container: InputContainer, streams: Any) -> Iterator[tuple[float, Any]]:
    """The first decodable stream's frames, with their times. A damaged packet is passed over."""
    stream = next((stream for stream in streams if stream.codec_context), None)
    if stream is None:
        return
    origin, at = (container.start_time or 0) / av.time_base, 0.0
    try:
        for packet in container.demux(stream):
            with suppress(av.InvalidDataError):
                for frame in packet.decode():
                    at = max(at, (frame.time or 0) - origin)
                    yield at, frame
    except av.FFmpegError:
        raise Unreadable(f"it is damaged after {at:.0f} s") from None
