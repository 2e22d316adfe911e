"""Weighs, for each voice and face of a clip, whether that face is the one speaking."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from lifelog.capture.clip import Clip, Frame
from lifelog.capture.spool_writer import MAX_DRIFT_S
from lifelog.domain.record import Record
from lifelog.ingest.recogniser import Context, Draft, Job
from lifelog.ingest.speech.recogniser import Speech
from lifelog.ingest.speech.turns import Turn
from lifelog.ingest.vision.face_motion import FaceReader
from lifelog.ingest.vision.face_tracks import SAME_PLACE_S, Track
from lifelog.ingest.vision.lip_sync import MIN_STEPS, Step, log_odds, loudness_of
from lifelog.ingest.vision.recogniser import Faces
from lifelog.vault.vault import Vault
from lifelog_models.models import Models
from lifelog_models.types import Box, Span

MAX_STEP_S = 0.3  # Frames that lie further apart miss whole syllables.
FOLLOW_S = 1  # How long a face is followed before its first look, and after its last.
MARGIN_S = 0.1  # The mouth opens before a turn, and closes after it.
# Following every mouth through all talk would cost more than transcribing it.
WATCHED_S = 10  # Of each voice.
MAX_WATCHED_S = 40  # Of each clip, summed over voices and faces.
MIN_WATCHED_S = 3
FILE_LAG_S = 0.3  # How far a file's sound may be off. Two live devices drift further apart.


@dataclass(frozen=True)
class Ballot:
    turn: int  # The voice's longest turn in view of the face.
    track: int
    seconds: float
    log_odds: float


@dataclass(frozen=True)
class Ballots:
    ballots: Sequence[Ballot]
    speech: Speech
    faces: Faces
    vault: Vault

    def store(self) -> list[Record]:
        speech, sightings = self.speech.records, self.faces.sightings
        # Two tracks can prolong one sighting.
        votes = {(speech[b.turn].id, sightings[b.track].id): b for b in self.ballots}
        for ids, ballot in votes.items():
            self.vault.people.stats.add_vote(*ids, ballot.seconds, ballot.log_odds)
        return []


class SpeakerRecogniser:
    """Builds on the clip's speech and faces."""

    def extract(self, draft: Draft, context: Context) -> Ballots:
        speech, faces = draft.found(Speech), draft.found(Faces)
        ballots = list(_vote(speech.clip, speech.turns, faces.tracks, context.models))
        return Ballots(ballots, speech, faces, context.vault)

    def catch_up(self, context: Context) -> Iterable[Job]:
        return ()  # It takes frames that are not kept.


def _vote(
    clip: Clip, turns: Sequence[Turn], tracks: Sequence[Track], models: Models
) -> Iterator[Ballot]:
    # A voice from the computer is nobody's in the room.
    speakers = {turn.speaker for turn in turns if not turn.computer} - {None}
    if not speakers or not tracks:
        return
    each_s = min(WATCHED_S, max(MIN_WATCHED_S, MAX_WATCHED_S / len(speakers) / len(tracks)))
    reader = FaceReader()
    loudness = loudness_of(clip.audio)
    max_lag_s = FILE_LAG_S if clip.import_id else MAX_DRIFT_S
    longest_first = sorted(enumerate(turns), key=lambda numbered: -numbered[1].seconds)
    for number, track in enumerate(tracks):
        for speaker in speakers:
            own = {n: t for n, t in longest_first if t.speaker == speaker and not t.computer}
            steps: list[tuple[int, Step]] = []
            seconds = 0.0
            for turn, step in (
                (n, step) for n in own for step in _steps(clip, own[n].span, track, reader, models)
            ):
                steps.append((turn, step))
                if (seconds := seconds + step.end - step.start) >= each_s:
                    break
            if len(steps) >= MIN_STEPS:
                odds = log_odds([step for _, step in steps], loudness, max_lag_s)
                yield Ballot(steps[0][0], number, seconds, odds)


def _steps(
    clip: Clip, span: Span, track: Track, reader: FaceReader, models: Models
) -> Iterator[Step]:
    frames = [
        frame for frame in clip.frames if span[0] - MARGIN_S <= frame.at <= span[1] + MARGIN_S
    ]
    for before, after in pairwise(_followed(frames, track, models)):
        if after[0].at - before[0].at <= MAX_STEP_S:
            yield Step(before[0].at, after[0].at, reader.opening(before, after))


def _followed(frames: Sequence[Frame], track: Track, models: Models) -> Iterator[tuple[Frame, Box]]:
    """Yield the face's box in each frame, going from frame to frame between the track's looks."""
    last: tuple[Frame, Box] | None = None
    for frame in frames:
        earlier = max((at for at in track.times if at <= frame.at), default=None)
        later = min((at for at in track.times if at >= frame.at), default=None)
        look, face = min(track.looks, key=lambda look: abs(look[0].at - frame.at))
        between = earlier is not None and later is not None and later - earlier <= SAME_PLACE_S
        if between or abs(look.at - frame.at) <= FOLLOW_S:
            near = last[1] if last and frame.at - last[0].at <= MAX_STEP_S else face.box
            if box := models.follow_face(frame.jpeg, near):
                yield (last := (frame, box))
