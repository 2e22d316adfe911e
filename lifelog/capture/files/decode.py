"""Reads video and audio files as a stream, through PyAV."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import av
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from PIL import Image

from lifelog.capture.clip import Frame, Sound
from lifelog.capture.files.dates import tagged_start
from lifelog.capture.segment.frame_rate import FRAMES_PER_S, TALK_FRAMES_PER_S
from lifelog.errors import Unreadable
from lifelog.media.audio import Mixer
from lifelog.media.hdr import HLG, PQ, to_srgb
from lifelog.media.images import FRAME_SIDE_PX, to_jpeg

NOTHING_DECODED = "it has no sound or picture that can be decoded"
BT2020_MATRIX = 9  # As H.273 and FFmpeg number it.
MAX_HOURS = 100
MAX_FRAME_PIXELS = 70_000_000  # Twice 8K.
# Left to itself, FFmpeg also follows playlists, to other files and to the network.
FORMATS = "aac,aiff,amr,asf,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav"
OPTIONS = {"protocol_whitelist": "file", "format_whitelist": FORMATS}


# For these, FFmpeg guesses the length from the first packets' bit rate.
GUESSED_LENGTHS = ("aac", "amr", "mp3", "mpeg", "mpegts")


@dataclass
class Extent:
    """How far decoding has got, in seconds."""

    sound: float = 0
    picture: float = 0


def _open(path: Path) -> InputContainer:
    try:
        return av.open(str(path.absolute()), options=OPTIONS, metadata_errors="replace")
    except av.FFmpegError:
        raise Unreadable("it is not whole video or audio") from None


def length_of(path: Path) -> float | None:
    """Return the seconds, which a browser's file lacks. Refuses a file that is over a limit."""
    with _open(path) as container:
        for stream in _films(container):
            if stream.codec_context and stream.width * stream.height > MAX_FRAME_PIXELS:
                limit = f"{MAX_FRAME_PIXELS // 10**6} million pixels"
                raise Unreadable(f"its frames have more than the limit of {limit}")
        seconds = (container.duration or 0) / av.time_base
    _check_length(seconds)
    return seconds or None


def stated_length(path: Path) -> float | None:
    """Return the length of the sound and picture, where the header has it and it is no guess."""
    with _open(path) as container:
        if container.format.name in GUESSED_LENGTHS:
            return None
        streams = [*_audible(container), *_films(container)[:1]]
        lengths = [float(s.duration * s.time_base) for s in streams if s.duration and s.time_base]
        if len(lengths) < len(streams) and not container.streams.subtitles:
            start = container.start_time or 0  # Matroska's length counts from zero.
            lengths.append(((container.duration or 0) - max(0, start)) / av.time_base)
    return max(lengths, default=None)


def _check_length(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise Unreadable(f"it is longer than the limit of {MAX_HOURS} hours; cut it into parts")


def recorded_at(path: Path) -> datetime | None:
    with _open(path) as container:
        # Ogg keeps its tags with the stream.
        tagged = [*(stream.metadata for stream in container.streams.audio), container.metadata]
        tags = {name.lower(): value for some in tagged for name, value in some.items()}
        seconds = (container.duration or 0) / av.time_base
    return tagged_start(path, tags, seconds)


def read_recording(path: Path) -> Iterator[Sound | Frame]:
    """Yield the frames and the first sound track, in order of time."""
    sounds = next(iter(sound_tracks(path, Extent())), iter(()))
    last = None
    for last in in_order(sounds, read_frames(path, per_s=TALK_FRAMES_PER_S)):
        yield last
    if last is None:
        raise Unreadable(NOTHING_DECODED)


def in_order(sounds: Iterator[Sound], frames: Iterator[Frame]) -> Iterator[Sound | Frame]:
    """Merge the two. Each has its own pass over the file, since files interleave badly."""
    streams: tuple[Iterator[Sound | Frame], ...] = (sounds, frames)
    yield from heapq.merge(*streams, key=lambda item: item.at)


def read_frames(
    path: Path,
    wants: Callable[[float], bool] = lambda _: True,
    extent: Extent | None = None,
    per_s: float = FRAMES_PER_S,
) -> Iterator[Frame]:
    """Yield at most `per_s` a second. `wants` gets a frame's time, and can save decoding it."""
    with _open(path) as container:
        slot = -1
        scaler = VideoReformatter()
        extent = extent or Extent()
        stream = next((stream for stream in _films(container) if stream.codec_context), None)

        def is_due(at: float) -> bool:
            return _slot(at, per_s) > slot and wants(at)

        for at, until, frame in _decode(container, stream, is_due) if stream else ():
            extent.picture = max(extent.picture, until)
            if stream and frame and is_due(at):
                slot = _slot(at, per_s)
                yield Frame(at, to_jpeg(_shown(frame, stream, scaler)))


def _shown(frame: av.VideoFrame, stream: VideoStream, scaler: VideoReformatter) -> Image.Image:
    """Return the frame as a player shows it: upright, in square pixels and in sRGB."""
    shown = frame.width * float(stream.sample_aspect_ratio or 1), frame.height
    scale = min(1, FRAME_SIDE_PX / max(shown))
    width, height = (max(1, round(side * scale)) for side in shown)
    is_hdr = frame.color_trc in (PQ, HLG)
    if frame.colorspace > BT2020_MATRIX:  # The scaler refuses these rare ones. This is the nearest.
        frame.colorspace = BT2020_MATRIX
    try:
        rgb = scaler.reformat(frame, width, height, "rgb48le" if is_hdr else "rgb24", threads=1)
    except av.FFmpegError:
        raise Unreadable("its frames have a colour format that cannot be converted") from None
    pixels: Any = rgb.to_ndarray()
    image = Image.fromarray(to_srgb(pixels, frame.color_trc) if is_hdr else pixels)
    return image.rotate(frame.rotation, expand=True)


def _slot(at: float, per_s: float) -> int:
    return math.floor(at * per_s + 1e-6)


def _films(container: InputContainer) -> list[VideoStream]:
    cover = av.stream.Disposition.attached_pic
    return [stream for stream in container.streams.video if not stream.disposition & cover]


def _audible(container: InputContainer) -> list[AudioStream]:
    return [stream for stream in container.streams.audio if stream.codec_context]


def sound_tracks(path: Path, extent: Extent) -> list[Iterator[Sound]]:
    with _open(path) as container:
        return [_sounds(path, stream.index, extent) for stream in _audible(container)]


def _sounds(path: Path, index: int, extent: Extent) -> Iterator[Sound]:
    with _open(path) as container:
        floats, mixer = None, None
        for at, _, frame in _decode(container, container.streams[index]):
            shape = (frame.sample_rate, frame.layout.nb_channels)
            if not floats or not mixer or (mixer.rate, mixer.channels) != shape:
                floats = av.AudioResampler("flt")
                mixer = Mixer(*shape)
            extent.sound = max(extent.sound, at + frame.samples / frame.sample_rate)
            for part in floats.resample(frame):
                yield Sound(at, mixer.mix(part.to_ndarray().reshape(-1, mixer.channels).T))


def _decode(
    container: InputContainer, stream: Any, wants: Callable[[float], bool] = lambda _: True
) -> Iterator[tuple[float, float, Any]]:
    """Yield each frame with its start and end. An unwanted frame that no other needs is None.

    A damaged packet is passed over, and the stream ends where the file can be read no further.
    """
    origin = (container.start_time or 0) / av.time_base
    at = 0.0
    independent = stream.codec_context.codec.intra_only  # As in MJPEG.
    for packet in _packets(container, stream):
        due = float((packet.pts or 0) * stream.time_base) - origin
        lasts = float((packet.duration or 0) * stream.time_base)
        if independent and packet.pts and not wants(due):
            yield due, due + lasts, None
            continue
        for frame in _frames(packet):
            at = max(at, (frame.time or 0) - origin)
            _check_length(at)
            yield at, max(at, due) + lasts, frame


def _packets(container: InputContainer, stream: Any) -> Iterator[Any]:
    try:
        yield from container.demux(stream)
    except OSError as error:  # The disk's fault or the network's, so the rest may be read later.
        raise Unreadable(f"reading it failed: {str(error.strerror).lower()}") from None
    except av.FFmpegError:
        return


def _frames(packet: Any) -> list[Any]:
    try:
        return list(packet.decode())
    except av.FFmpegError:
        return []
