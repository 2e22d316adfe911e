"""The camera, through OpenCV; or a video file that stands in for one."""

import sys
import time
from collections.abc import Generator
from pathlib import Path

from PIL import Image

from lifelog.capture.pictures import to_jpeg
from lifelog.capture.recordings import FRAMES_PER_S, read_frames
from lifelog.errors import DeviceError, Unreadable

WIDTH_PX, HEIGHT_PX = 960, 540
WARM_UP_S = 1  # The first frames are dark while the exposure settles.


def watch(name: str) -> Generator[bytes, None, None]:
    """JPEG frames, about five a second, until the camera fails."""
    return _replay(Path(name)) if Path(name).is_file() else _film(name)


def ask_permission() -> None:
    """macOS asks the owner only if the camera is first opened on the main thread."""
    if sys.platform == "darwin":
        import cv2

        cv2.VideoCapture(0).release()


def _film(name: str) -> Generator[bytes, None, None]:
    import cv2

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    # OpenCV would take any other name for a URL.
    if name.isdecimal() or name.lower() == "default":
        backend = cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY
        camera = cv2.VideoCapture(int(name[:4]) if name.isdecimal() else 0, backend)
    else:
        camera = cv2.VideoCapture(name, cv2.CAP_V4L2) if Path(name).exists() else cv2.VideoCapture()
    try:
        camera.set(cv2.CAP_PROP_FRAME_WIDTH, WIDTH_PX)
        camera.set(cv2.CAP_PROP_FRAME_HEIGHT, HEIGHT_PX)
        due = time.monotonic() + WARM_UP_S
        # Every frame is grabbed, so that none goes stale in the driver, and few are decoded.
        while camera.grab():
            if time.monotonic() >= due:
                due = max(due + 1 / FRAMES_PER_S, time.monotonic())
                decoded, bgr = camera.retrieve()
                if not decoded:
                    break
                yield to_jpeg(Image.fromarray(bgr[..., ::-1]))
    finally:
        camera.release()
    raise DeviceError(f"The camera “{name}” is missing or busy. Plug it in, or choose another.")


def _replay(path: Path) -> Generator[bytes, None, None]:
    try:
        while True:
            began, frame = time.monotonic(), None
            for frame in read_frames(path):
                time.sleep(max(0, began + frame.at - time.monotonic()))
                yield frame.jpeg
            if frame is None:
                raise Unreadable("it has no video")
            time.sleep(1 / FRAMES_PER_S)
    except Unreadable as error:
        raise DeviceError(f"{path} cannot stand in for a camera: {error}.") from None
