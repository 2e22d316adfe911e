"""Finds the regions in which the owner has shown a thing, or named it."""

from collections.abc import Iterator

import numpy as np

from lifelog.domain.boxes import area, overlap
from lifelog.vault.vault import Vault
from lifelog_models.household import PEOPLE
from lifelog_models.models import Models
from lifelog_models.types import Regions, Vectors

CLEAR_LOGIT = -2.0


def examples_of(name: str, words: Vectors, vault: Vault, models: Models) -> Iterator[Vectors]:
    """Yield a vector for each example. `words` is the name's own."""
    frames = vault.graph.pictures_of(vault.graph.called(name))
    stored = dict(vault.contents.regions(frames))
    marked = vault.contents.named_boxes(frames, name) if frames else {}
    for frame, jpeg in vault.media.readable(frames).items():
        regions = stored.get(frame) or models.find_things(jpeg)  # It may have been sent just now.
        boxes = list(map(tuple, regions.boxes.tolist()))
        if boxes and frame in marked:
            yield regions.vectors[np.argmax([overlap(marked[frame], box) for box in boxes])]
        elif boxes:
            yield regions.vectors[_subject(regions, words)]


def _subject(regions: Regions, words: Vectors) -> int:
    """Return the region that a photo is of: the one that fits the name, or else a large one."""
    logits = np.where([name in PEOPLE for name in regions.names], -np.inf, regions.logits(words))
    if logits.max() >= CLEAR_LOGIT:
        return int(logits.argmax())
    sizes = np.log([max(area(tuple(box)), 1e-6) for box in regions.boxes.tolist()])
    return int(np.where(np.isinf(logits), -np.inf, regions.fits + sizes).argmax())
