"""Writes sound and frames into a video that can be imported, and loses nothing of either."""

import io
from fractions import Fraction
from itertools import count

import av
from PIL import Image

from lifelog.capture.clip import Frame
from lifelog.capture.segment.frame_rate import FRAMES_PER_S
from lifelog_models.types import SAMPLE_RATE


def write_video(path, items, size, origin=0):
    """`items` are Sounds and Frames in order of time. Returns whether there were any."""
    numbers = count()
    with av.open(str(path), "w", "matroska") as container:
        video = container.add_stream("mjpeg", FRAMES_PER_S, width=size[0], height=size[1])
        video.pix_fmt = "yuvj420p"
        sound = container.add_stream("pcm_f32le", SAMPLE_RATE, layout="mono")
        for item, _ in zip(items, numbers, strict=False):
            if isinstance(item, Frame):
                packet = av.Packet(item.jpeg)
                stream = video
            elif len(item.audio):
                packet = av.Packet(item.audio.astype("<f4").tobytes())
                stream = sound
            else:
                continue
            packet.stream = stream
            packet.time_base = Fraction(1, SAMPLE_RATE)
            packet.pts = packet.dts = round((item.at - origin) * SAMPLE_RATE)
            packet.is_keyframe = True
            container.mux(packet)
    return next(numbers) > 0


def size_of(frame):
    return Image.open(io.BytesIO(frame.jpeg)).size
