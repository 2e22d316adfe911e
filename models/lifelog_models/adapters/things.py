"""OWL-ViT, which gives each region of a picture a vector that words can be compared with."""

import io
from functools import cached_property

import cv2
import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from lifelog_models.adapters.runtime import Session, planes
from lifelog_models.household import HOUSEHOLD
from lifelog_models.types import Checked, Regions, Sample, Setup, Vectors, unit

SIDE_PX = 768
MEAN, DEVIATION = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
TOKENS = 16
MOST_REGIONS = 40
MAX_OVERLAP = 0.6


class Things:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._vision = Session(setup.parts["vision"], setup, pooled=False)
        self.running = self._vision.running
        self._tokenizer = Tokenizer.from_file(str(setup.parts["tokenizer"]))
        self._tokenizer.enable_truncation(TOKENS)
        self._tokenizer.enable_padding(length=TOKENS, pad_id=0)

    def check(self, sample: Sample) -> Checked:
        self.find(sample.jpeg)
        return 1, "pictures a second"

    @cached_property
    def _household(self) -> Vectors:
        return self.embed_words(HOUSEHOLD)

    def find(self, jpeg: bytes) -> Regions:
        """Return the regions that look most like a thing of any sort, each with its best name."""
        image = Image.open(io.BytesIO(jpeg)).convert("RGB")
        square = np.asarray(image.resize((SIDE_PX, SIDE_PX), Image.Resampling.BICUBIC))
        rows = self._vision(planes((square / 255 - MEAN) / DEVIATION))[0]
        corners = np.c_[rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2].clip(0, 1)
        boxes = np.c_[corners[:, :2], corners[:, 2:] - corners[:, :2]]
        shifts = rows[:, 4]
        scales = rows[:, 5]
        vectors = unit(rows[:, 6:])
        logits = (vectors @ self._household.T + shifts[:, None]) * scales[:, None]
        best = logits.max(axis=1)
        ranks = (best - best.min() + 1).tolist()
        kept = list(cv2.dnn.NMSBoxes(boxes.tolist(), ranks, 0, MAX_OVERLAP))[:MOST_REGIONS]
        names = [HOUSEHOLD[index] for index in logits[kept].argmax(axis=1)]
        return Regions(boxes[kept], names, best[kept], vectors[kept], shifts[kept], scales[kept])

    def embed_words(self, names: list[str]) -> Vectors:
        # Loaded for each call, since it is seldom needed and would hold 70 MB.
        tower = Session(self._setup.parts["text"], self._setup, pooled=False)
        encoded = self._tokenizer.encode_batch([f"a photo of a {name}" for name in names])
        return unit(np.array([tower(np.array([one.ids], np.int64))[0] for one in encoded]))
