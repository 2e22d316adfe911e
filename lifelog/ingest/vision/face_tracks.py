"""From a clip's frames to tracks: each face, from its first frame to its last."""

import math
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from lifelog.capture.clip import Clip, Frame
from lifelog.capture.segment.gate import GLANCE_EVERY_S, LOOK_EVERY_S, spaced
from lifelog.domain.boxes import overlap
from lifelog.ingest.vision.face_motion import FaceReader
from lifelog_models.models import Models
from lifelog_models.types import Box, Face, Role, Thresholds, Vectors, unit

# A face that turns changes its print, but not its place within a second or two.
SAME_PLACE_OVERLAP = 0.4
SAME_PLACE_S = 2.5
RECOGNISE_EVERY_S = 7.5  # While the camera watches, and everyone stays in their place.


@dataclass
class Track:
    looks: list[tuple[Frame, Face]] = field(default_factory=list)

    @property
    def times(self) -> list[float]:
        return [frame.at for frame, _ in self.looks]

    @property
    def best(self) -> tuple[Frame, Face]:
        return max(self.looks, key=lambda look: look[1].quality)

    @property
    def print(self) -> Vectors:
        return unit(np.sum([face.print * face.quality for _, face in self.looks], axis=0))


def see(clip: Clip, models: Models) -> list[Track]:
    if not clip.frames or not models.name(Role.FACES):
        return []
    watching = clip.follows and clip.import_id is None
    looks = list(spaced(clip.frames, GLANCE_EVERY_S if watching else LOOK_EVERY_S))
    thresholds = models.thresholds(Role.FACES)
    tracks: list[Track] = []
    present: list[Track] = []
    recognised_at = -math.inf
    for frame in looks:
        lately = watching and frame.at - recognised_at < RECOGNISE_EVERY_S
        if lately and _prolong(present, frame, models.locate_faces(frame.jpeg)):
            continue
        faces = dict(enumerate(models.find_faces(frame.jpeg)))
        fits = [
            (_fit(track, frame, face, thresholds), t, f)
            for t, track in enumerate(tracks)
            for f, face in faces.items()
        ]
        for fit, t, f in sorted(fits, reverse=True):
            if fit > 0 and f in faces and tracks[t].looks[-1][0] is not frame:
                tracks[t].looks.append((frame, faces.pop(f)))
        tracks += [Track([(frame, face)]) for face in faces.values()]
        present = [t for t in tracks if t.looks[-1][0] is frame]
        recognised_at = frame.at
    tracks = _rejoined(tracks, thresholds)
    if clip.import_id is None:  # In an imported photo, every face is a still one.
        reader = FaceReader()
        tracks = [t for t in tracks if not reader.is_picture(t.best[0], t.best[1].box, looks)]
    # The clearest face chooses its person first.
    return sorted(tracks, key=lambda track: -track.best[1].quality)


def _rejoined(tracks: list[Track], thresholds: Thresholds) -> list[Track]:
    """Join the tracks of one face that a cut or a turned head has parted, by all of their looks."""
    while pairs := [
        (cosine, a, b)
        for a, b in combinations(range(len(tracks)), 2)
        if (cosine := float(tracks[a].print @ tracks[b].print)) >= thresholds.same
        and set(tracks[a].times).isdisjoint(tracks[b].times)
    ]:
        _, a, b = max(pairs)
        looks = [*tracks[a].looks, *tracks.pop(b).looks]
        tracks[a].looks = sorted(looks, key=lambda look: look[0].at)
    return tracks


def _prolong(tracks: list[Track], frame: Frame, boxes: list[Box]) -> bool:
    """Add the frame to each track. Return False instead if anyone has come, gone or moved."""
    stays = [
        (track, box)
        for track in tracks
        for box in boxes
        if overlap(track.looks[-1][1].box, box) >= SAME_PLACE_OVERLAP
    ]
    if not len(tracks) == len(boxes) == len(stays) == len({box for _, box in stays}):
        return False
    for track, box in stays:
        # With no quality, the look adds nothing to the track's print.
        track.looks.append((frame, replace(track.looks[-1][1], box=box, quality=0)))
    return True


def _fit(track: Track, frame: Frame, face: Face, thresholds: Thresholds) -> float:
    """Score a face against a track. Above 0, it continues the track."""
    last_frame, last_face = track.looks[-1]
    recent = frame.at - last_frame.at <= SAME_PLACE_S
    in_place = recent and overlap(last_face.box, face.box) >= SAME_PLACE_OVERLAP
    return float(track.print @ face.print) - (thresholds.nearby if in_place else thresholds.same)
