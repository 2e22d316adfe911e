"""What the adapters share: ONNX Runtime sessions, on the GPU when there is one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from lifelog_models.types import CPU, CUDA, Running, Setup

ON_CUDA, ON_CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
# Frames and utterances come in many sizes. By default each size starts a search for the fastest
# convolution, with all the memory there is, and the arena doubles.
THRIFTY = {
    "arena_extend_strategy": "kSameAsRequested",
    "cudnn_conv_algo_search": "HEURISTIC",
    "cudnn_conv_use_max_workspace": "0",
}


class Session:
    def __init__(self, model: Path | bytes, setup: Setup, pooled: bool = True) -> None:
        """Unless `pooled`, the memory of a run is given back after it."""
        options = onnxruntime.SessionOptions()
        options.enable_cpu_mem_arena = pooled
        # Several sessions share the cores, and a spinning one would starve the next.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers: list[Any] = [ON_CPU]
        if setup.video_mib and ON_CUDA in onnxruntime.get_available_providers():
            onnxruntime.preload_dlls()
            providers.insert(0, (ON_CUDA, THRIFTY))
        self._session = onnxruntime.InferenceSession(model, options, providers)
        self._session.disable_fallback()  # It would move to the CPU, and nobody would be told.
        self.running = Running(CUDA if ON_CUDA in self._session.get_providers() else CPU)
        self.inputs: dict[str, list[Any]] = {i.name: i.shape for i in self._session.get_inputs()}

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def run(self, feed: dict[str, NDArray[Any]], outputs: list[str] | None = None) -> list[Any]:
        """Inputs that the graph does not take are left out."""
        return list(self._session.run(outputs, {name: feed[name] for name in self.inputs}))

    def __call__(self, value: NDArray[Any], output: str | None = None) -> Any:
        """Run a graph that has one input."""
        return self.run({next(iter(self.inputs)): value}, [output] if output else None)[0]


class Reader:
    """A model of BERT's kind, with its tokenizer."""

    def __init__(self, setup: Setup, max_tokens: int) -> None:
        self._session = Session(setup.parts["model"], setup)
        self.running = self._session.running
        self._tokenizer = Tokenizer.from_file(str(setup.parts["tokenizer"]))
        self._tokenizer.enable_truncation(setup.max_tokens or max_tokens)
        self._tokenizer.enable_padding(pad_id=(self._tokenizer.padding or {}).get("pad_id", 0))

    def _read(self, batch: Sequence[str | tuple[str, str]]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the model's first output, and the mask of what is no padding."""
        encoded = self._tokenizer.encode_batch(list(batch))
        rows = np.array([(e.ids, e.attention_mask, e.type_ids) for e in encoded], np.int64)
        ids, mask, types = np.ascontiguousarray(rows.swapaxes(0, 1))
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
        return self._session.run(feed)[0], mask


def decode_bgr(jpeg: bytes) -> NDArray[Any]:
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if image is None:
        raise ValueError("not a picture")
    return image


def planes(image: NDArray[Any]) -> NDArray[np.float32]:
    """Return a batch of one picture, channels first."""
    return np.ascontiguousarray(image.transpose(2, 0, 1)[None], dtype=np.float32)
