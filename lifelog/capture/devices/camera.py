"""The camera, through OpenCV; or a video file that stands in for one."""

import math
import sys
import time
from collections.abc import Generator, Sequence
from pathlib import Path

from PIL import Image

from lifelog.capture.devices import macos
from lifelog.capture.devices.lookup import matching
from lifelog.capture.files.decode import read_frames
from lifelog.capture.recorder import CAMERA
from lifelog.capture.segment.frame_rate import FRAMES_PER_S, TALK_FRAMES_PER_S, Pace, SoundWatch
from lifelog.domain.problems import Remedy
from lifelog.errors import DeviceError, Unreadable
from lifelog.media.images import to_jpeg

WIDTH_PX, HEIGHT_PX = 960, 540
NAP_S = 0.5
WARM_UP_S = 1  # The first frames are dark while the exposure settles.


def watch(name: str, sound: SoundWatch | None = None) -> Generator[bytes | None, None, None]:
    """Yield JPEG frames until the camera fails: more of them while `sound` is loud."""
    pace = Pace(sound)
    return _replay(Path(name), pace) if Path(name).is_file() else _film(name, pace)


def cameras() -> list[tuple[str, int]]:
    """Return each one's name, and the number that it has at present."""
    from cv2_enumerate_cameras import enumerate_cameras

    found = sorted(enumerate_cameras(_backend()), key=lambda camera: camera.index)
    return [(camera.name, camera.index) for camera in found]


def locate(name: str, present: Sequence[tuple[str, int]]) -> int | str | None:
    """Return what OpenCV is to open. It never gets a name, which it would take for a URL."""
    if name.isdecimal():
        return int(name[:4])
    if Path(name).is_char_device():
        return name
    if name.lower() == "default":
        found = matching(macos.default_camera() or "", present) or matching("", present)
    else:
        found = matching(name, present)
    # One camera can have several numbers, such as a second for infrared.
    return found[0] if found else None


def _backend() -> int:
    import cv2

    others = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}
    return others.get(sys.platform, cv2.CAP_V4L2)


def _film(name: str, pace: Pace) -> Generator[bytes | None, None, None]:
    import cv2

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    yield from macos.consent(CAMERA)
    place = locate(name, cameras())
    camera = cv2.VideoCapture() if place is None else cv2.VideoCapture(place, _backend())
    try:
        camera.set(cv2.CAP_PROP_FRAME_WIDTH, WIDTH_PX)
        camera.set(cv2.CAP_PROP_FRAME_HEIGHT, HEIGHT_PX)
        warm_at = time.monotonic() + WARM_UP_S
        # Every frame is grabbed, so that none goes stale in the driver, and few are decoded.
        while camera.grab():
            if (now := time.monotonic()) < warm_at or not pace.wants(now):
                yield None
                continue
            decoded, bgr = camera.retrieve()
            if not decoded:
                break
            jpeg = to_jpeg(Image.fromarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)))
            pace.saw(jpeg, now)
            yield jpeg
    finally:
        camera.release()
    cause = f"The camera “{name}” is missing or busy."
    if sys.platform == "win32":  # A camera that Windows withholds looks like a missing one.
        cause += " Or Windows does not allow it, in Settings, under Privacy & security."
    raise DeviceError(cause, Remedy.CONNECT_DEVICE)


def _replay(path: Path, pace: Pace) -> Generator[bytes | None, None, None]:
    began = time.monotonic()
    latest = -math.inf

    def wants(at: float) -> bool:
        nonlocal latest
        latest = max(latest, began + at)
        return pace.wants(began + at)

    try:
        while True:
            for frame in read_frames(path, wants, per_s=TALK_FRAMES_PER_S):
                while (early_s := began + frame.at - time.monotonic()) > 0:
                    time.sleep(min(early_s, NAP_S))
                    yield None
                pace.saw(frame.jpeg, began + frame.at)
                yield frame.jpeg
            if latest < began:
                raise Unreadable("it has no video")
            began = latest + 1 / FRAMES_PER_S
    except Unreadable as error:
        raise DeviceError(f"{path} cannot stand in for a camera: {error}.") from None
