"""YuNet finds faces and SFace turns each into a print."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
from numpy.typing import NDArray

from lifelog_models.adapters.runtime import Session, decode_bgr, planes
from lifelog_models.types import MOUTH_AT, Box, Checked, Face, Sample, Setup, Thresholds, unit

DETECT_SIDE_PX = 640
STRIDES = (8, 16, 32)
HEADS = ("cls", "obj", "bbox", "kps")
MIN_SCORE = 0.8  # Under OpenCV's default of 0.9, which misses faces that are turned or dimly lit.
MIN_FOLLOWED_SCORE = 0.5  # Where a face has just been, less will do.
MAX_OVERLAP = 0.3
CROP_PX = 112
FOLLOW_PX = 96
# Where SFace expects the eyes, the nose and the corners of the mouth.
TEMPLATE = np.array(
    [
        38.2946 + 51.6963j,
        73.5318 + 51.5014j,
        56.0252 + 71.7366j,
        41.5493 + 92.3655j,
        70.7299 + 92.2041j,
    ]
)
# In Labeled Faces in the Wild, two different people reach 0.48 in one pair of photos, and 0.54 in
# the means of small, dark ones. docs/benchmarks.md has the figures.
THRESHOLDS = Thresholds(same=0.5, settled=0.6, doubt=0.12, margin=0.04, nearby=0.22)

Detection = tuple[float, NDArray[Any], NDArray[Any]]  # Score, box and five landmarks, in pixels.


class Faces:
    def __init__(self, setup: Setup) -> None:
        self._detector = Session(_any_size(setup.parts["detector"]), setup)
        self._encoder = Session(setup.parts["encoder"], setup)
        self.running = self._encoder.running

    def check(self, sample: Sample) -> Checked:
        self.find(sample.jpeg)
        return 1, "frames a second"

    def thresholds(self) -> Thresholds:
        return THRESHOLDS

    def find(self, jpeg: bytes) -> list[Face]:
        image = decode_bgr(jpeg)
        return [
            Face(
                box=_fractions(box, image),
                quality=score * min(1.0, float(box[2]) / CROP_PX),
                print=unit(self._encoder(planes(_align(image, landmarks)[..., ::-1]))[0]),
            )
            for score, box, landmarks in self._detect(image)
        ]

    def locate(self, jpeg: bytes) -> list[Box]:
        """Return the faces' boxes without prints, each of which costs more than all the boxes."""
        image = decode_bgr(jpeg)
        return [_fractions(box, image) for _, box, _ in self._detect(image)]

    def follow(self, jpeg: bytes, near: Box) -> Box | None:
        """Return the face near a box, framed so that its mouth is always at the same spot.

        Only a small copy of that part is searched, and no print is made, so this is quick.
        """
        image = decode_bgr(jpeg)
        size = np.array(image.shape[1::-1])
        corner, extent = np.reshape(near, (2, 2)) * size
        start, end = np.clip([corner - extent, corner + 2 * extent], 0, size).astype(int)
        part = image[start[1] : end[1] + 1, start[0] : end[0] + 1]
        found = self._candidates(
            part, min(1.0, FOLLOW_PX / max(extent.max(), 1)), MIN_FOLLOWED_SCORE
        )
        mouths = [(score, start + points[3:].mean(axis=0)) for score, _, points in found]
        own = [
            m for m in mouths if (np.abs(m[1] - corner - extent * MOUTH_AT) < extent * 0.75).all()
        ]
        if not own:
            return None
        x, y = ((max(own, key=lambda mouth: mouth[0])[1] - extent * MOUTH_AT) / size).tolist()
        return x, y, near[2], near[3]

    def _detect(self, image: NDArray[Any]) -> list[Detection]:
        # A large photo is also searched at full size, where the small faces of a group show.
        side = max(image.shape)
        scales = [min(1.0, DETECT_SIDE_PX / side)]
        if side > 1.5 * DETECT_SIDE_PX:
            scales.append(1.0)
        found = [face for scale in scales for face in self._candidates(image, scale)]
        boxes = [box.tolist() for _, box, _ in found]
        scores = [score for score, _, _ in found]
        return [found[kept] for kept in cv2.dnn.NMSBoxes(boxes, scores, MIN_SCORE, MAX_OVERLAP)]

    def _candidates(
        self, image: NDArray[Any], scale: float, min_score: float = MIN_SCORE
    ) -> Iterator[Detection]:
        height, width = (max(1, round(side * scale)) for side in image.shape[:2])
        small = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
        padded = np.pad(small, ((0, -height % STRIDES[-1]), (0, -width % STRIDES[-1]), (0, 0)))
        names = [f"{head}_{stride}" for stride in STRIDES for head in HEADS]
        heads = dict(zip(names, self._detector.run({"input": planes(padded)}, names), strict=True))
        for stride in STRIDES:
            cls, obj, box, points = (heads[f"{head}_{stride}"][0] for head in HEADS)
            scores = np.sqrt(cls.clip(0, 1) * obj.clip(0, 1))[:, 0]
            for index in np.flatnonzero(scores >= min_score):
                cell = np.array(divmod(index, padded.shape[1] // stride)[::-1])
                extent = np.exp(box[index, 2:])
                yield (
                    float(scores[index]),
                    np.r_[cell + box[index, :2] - extent / 2, extent] * stride / scale,
                    (points[index].reshape(5, 2) + cell) * stride / scale,
                )


def _fractions(box: NDArray[Any], image: NDArray[Any]) -> Box:
    corners = np.r_[box[:2], box[:2] + box[2:]] / np.tile(image.shape[1::-1], 2)
    x, y, right, bottom = np.clip(corners, 0, 1).tolist()
    return x, y, right - x, bottom - y


def _any_size(path: Path) -> bytes:
    """Let YuNet take any size. It is published fixed at 640 by 640, but needs no such limit."""
    model = onnx.load(path)
    for axis, name in ((2, "height"), (3, "width")):
        model.graph.input[0].type.tensor_type.shape.dim[axis].dim_param = name
    for output in model.graph.output:
        output.type.tensor_type.shape.dim[1].dim_param = f"cells_{output.name}"
    del model.graph.value_info[:]
    return bytes(model.SerializeToString())


def _align(image: NDArray[Any], landmarks: NDArray[Any]) -> NDArray[Any]:
    # On complex points, the least-squares rotation and scale is a single quotient.
    points = landmarks @ [1, 1j]
    centred = points - points.mean()
    turn = np.vdot(centred, TEMPLATE - TEMPLATE.mean()) / np.vdot(centred, centred)
    shift = TEMPLATE.mean() - turn * points.mean()
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return cv2.warpAffine(image, matrix, (CROP_PX, CROP_PX))
