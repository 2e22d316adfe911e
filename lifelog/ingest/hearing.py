"""From a clip's sound to turns: who spoke when, and the words."""

from dataclasses import dataclass

from lifelog.capture.clip import Clip
from lifelog_models.activity import amplified
from lifelog_models.models import Models
from lifelog_models.values import SAMPLE_RATE, Audio, Role, Span, Vectors, Word, unit

SENTENCE_ENDS = tuple(".?!。？！")
PHRASE_PAUSE_S = 0.6
TURN_PAUSE_S = 2
MIN_PRINT_S = 1  # A print of less speech says little about who spoke.
PADDING_S = 0.2  # Whisper's word times are only about this exact.


@dataclass(frozen=True)
class Turn:
    start: float
    end: float
    text: str
    print: Vectors | None = None

    @property
    def seconds(self) -> float:
        return self.end - self.start


def hear(clip: Clip, models: Models, language: str | None) -> list[Turn]:
    if not clip.speech:
        return []
    audio = amplified(clip.audio)
    if models.name(Role.SPEECH):
        words = models.transcribe(audio, language)
    else:
        # The sound is kept all the same, and is transcribed once the model is there.
        words = [Word("", *span) for span in clip.speech]
    phrases = _phrases(words)
    if not models.name(Role.VOICES):
        return [_tidy(phrase) for phrase in phrases]
    long = [n for n, phrase in enumerate(phrases) if phrase.seconds >= MIN_PRINT_S]
    utterances = [excerpt(audio, (phrases[n].start, phrases[n].end)) for n in long]
    for n, vector in zip(long, models.embed_voices(utterances) if long else (), strict=True):
        phrases[n] = Turn(phrases[n].start, phrases[n].end, phrases[n].text, vector)
    return [_tidy(turn) for turn in _joined(phrases, models.thresholds(Role.VOICES).same)]


def excerpt(audio: Audio, span: Span) -> Audio:
    start, end = max(0, span[0] - PADDING_S), span[1] + PADDING_S
    return audio[min(int(start * SAMPLE_RATE), len(audio) - 1) : int(end * SAMPLE_RATE)]


def _phrases(words: list[Word]) -> list[Turn]:
    """Speakers change at the end of a sentence or in a pause, also within Whisper's segments."""
    phrases: list[Turn] = []
    for word in words:
        last = phrases[-1] if phrases else None
        if (
            last
            and word.start - last.end < PHRASE_PAUSE_S
            and not last.text.endswith(SENTENCE_ENDS)
        ):
            phrases[-1] = Turn(last.start, word.end, last.text + word.text)
        else:
            phrases.append(Turn(word.start, word.end, word.text))
    return phrases


def _joined(phrases: list[Turn], same: float) -> list[Turn]:
    """Neighbouring phrases in one voice become one turn, with a better print than either had."""
    turns: list[Turn] = []
    for phrase in phrases:
        last = turns[-1] if turns else None
        if last and phrase.start - last.end < TURN_PAUSE_S and _one_speaker(last, phrase, same):
            prints = [t.print * t.seconds for t in (last, phrase) if t.print is not None]
            merged = unit(sum(prints[1:], prints[0])) if prints else None
            turns[-1] = Turn(last.start, phrase.end, last.text + phrase.text, merged)
        else:
            turns.append(phrase)
    return turns


def _one_speaker(first: Turn, second: Turn, same: float) -> bool:
    if first.print is None or second.print is None:
        return not first.text.endswith(SENTENCE_ENDS)
    return bool(first.print @ second.print >= same)


def _tidy(turn: Turn) -> Turn:
    return Turn(turn.start, turn.end, turn.text.strip(), turn.print)
