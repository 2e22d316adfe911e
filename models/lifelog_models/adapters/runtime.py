"""What the adapters share: ONNX Runtime sessions, on the GPU when there is one."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


class Session:
    def __init__(self, model: Path | bytes, gpu: bool) -> None:
        options = onnxruntime.SessionOptions()
        # Several sessions share the cores, and a spinning one would starve the next.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        cuda = gpu and CUDA in onnxruntime.get_available_providers()
        if cuda:
            onnxruntime.preload_dlls()
        self._session = onnxruntime.InferenceSession(model, options, [CUDA] * cuda + [CPU])
        self.device = "gpu" if CUDA in self._session.get_providers() else "cpu"
        self.inputs: dict[str, list[Any]] = {i.name: i.shape for i in self._session.get_inputs()}

    def run(self, feed: dict[str, NDArray[Any]], outputs: list[str] | None = None) -> list[Any]:
        """Inputs that the graph does not take are left out."""
        return list(self._session.run(outputs, {name: feed[name] for name in self.inputs}))

    def __call__(self, value: NDArray[Any], output: str | None = None) -> Any:
        """For graphs with one input."""
        return self.run({next(iter(self.inputs)): value}, [output] if output else None)[0]


def decode_bgr(jpeg: bytes) -> NDArray[Any]:
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if image is None:
        raise ValueError("not a picture")
    return image


def planes(image: NDArray[Any]) -> NDArray[np.float32]:
    """A batch of one picture, channels first."""
    return np.ascontiguousarray(image.transpose(2, 0, 1)[None], dtype=np.float32)
