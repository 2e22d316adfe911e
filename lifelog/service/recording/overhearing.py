"""Gives the words of each utterance as it ends, for a panel that is open. Nothing is stored."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from lifelog.capture.clip import Clip
from lifelog.capture.segment.cutter import FindSpeech
from lifelog.dates.times import Clock
from lifelog.domain.record import LIVE
from lifelog.errors import LifelogError
from lifelog.ingest.memorizer import Memorizer
from lifelog.service.progress import Progress
from lifelog.service.recording.controller import Recording
from lifelog_models.models import Models
from lifelog_models.types import SAMPLE_RATE, Audio, Role

CLOSING_SILENCE_S = 0.7
LONGEST_S = 15  # Unbroken talk is cut after this.
LEAD_IN_S = 0.5


@dataclass(frozen=True)
class Utterance:
    start: datetime
    text: str


class Overhearing:
    def __init__(
        self,
        recording: Recording,
        memorizer: Memorizer,
        models: Models,
        find_speech: FindSpeech,
        clock: Clock,
    ) -> None:
        self._recording = recording
        self._memorizer = memorizer
        self._models = models
        self._find_speech = find_speech
        self._clock = clock

    def follow(self, draft: Progress) -> None:
        """Pass each utterance to `draft`, and between them "", until that raises."""

        def go_on() -> bool:
            if not (self._recording.recorder or self._recording.holds):
                raise LifelogError("Lifelog is not recording.")
            draft("")
            return True

        for utterance in self.utterances(go_on):
            draft(f"{utterance.start:%H:%M:%S}  {utterance.text}")

    def utterances(self, go_on: Callable[[], bool]) -> Iterator[Utterance]:
        """Follow the sound that is being recorded, for as long as `go_on` allows."""
        if not self._models.name(Role.SPEECH):
            raise LifelogError("This needs the speech model. Install the models first.")
        heard = defaultdict[str, Audio](lambda: np.zeros(0, np.float32))  # By device.
        with closing(self._recording.monitor.recorded_sound()) as batches:
            for batch in batches:
                if not go_on():
                    return
                if not batch:  # Recording has paused, and what came before is over.
                    batch = {device: np.zeros(SAMPLE_RATE, np.float32) for device in heard}
                for device, audio in batch.items():
                    whole, heard[device] = self._cut(np.concatenate([heard[device], audio]))
                    if whole:
                        for text in self._memorizer.overhear(whole):
                            yield Utterance(whole.start, text)

    def _cut(self, audio: Audio) -> tuple[Clip | None, Audio]:
        """Return the utterances that have ended, and the sound after them."""
        seconds = len(audio) / SAMPLE_RATE
        if not (spans := self._find_speech(audio) if audio.any() else []):
            return None, audio[-int(LEAD_IN_S * SAMPLE_RATE) :]
        following = [*(start for start, _ in spans[1:]), seconds]
        pauses = zip((end for _, end in spans), following, strict=True)
        cuts = [end + CLOSING_SILENCE_S / 2 for end, on in pauses if on - end >= CLOSING_SILENCE_S]
        if not cuts and seconds < LONGEST_S:
            return None, audio
        cut = max(cuts, default=seconds)
        whole, rest = np.split(audio, [int(cut * SAMPLE_RATE)])
        speech = tuple(span for span in spans if span[0] < cut)
        start = self._clock() - timedelta(seconds=seconds)
        return Clip(id="", source=LIVE, start=start, seconds=cut, audio=whole, speech=speech), rest
