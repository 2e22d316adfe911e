"""SigLIP, which puts pictures and the words for them into one space."""

import io
from functools import cached_property

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from lifelog_models.adapters.runtime import Session, planes
from lifelog_models.types import Checked, Sample, Setup, Vectors, unit

SIDE_PX = 224
TOKENS = 64  # SigLIP pools at the last position, so text is padded to the length it was trained on.
PAD_ID = 1
OUTPUT = "pooler_output"


class Pictures:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._vision = Session(setup.parts["vision"], setup)
        self.running = self._vision.running
        self._tokenizer = Tokenizer.from_file(str(setup.parts["tokenizer"]))
        self._tokenizer.enable_truncation(TOKENS)
        self._tokenizer.enable_padding(length=TOKENS, pad_id=PAD_ID)

    def check(self, sample: Sample) -> Checked:
        self.embed([sample.jpeg])
        return 1, "pictures a second"

    @cached_property
    def _text(self) -> Session:
        return Session(self._setup.parts["text"], self._setup)

    def embed(self, jpegs: list[bytes]) -> Vectors:
        vectors = []
        for jpeg in jpegs:
            image = Image.open(io.BytesIO(jpeg)).convert("RGB")
            square = np.asarray(image.resize((SIDE_PX, SIDE_PX), Image.Resampling.BICUBIC))
            vectors.append(self._vision(planes(square) / 127.5 - 1, OUTPUT)[0])
        return unit(np.array(vectors))

    def embed_words(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text.lower()).ids], np.int64)
        return unit(self._text(ids, OUTPUT)[0])
