"""Stand-ins for the models, for tests of the logic around them."""

import zlib
from contextlib import nullcontext

import numpy as np

from lifelog.text.terms import terms
from lifelog.text.topics import topic_terms
from lifelog_models.errors import NotInstalled
from lifelog_models.types import SAMPLE_RATE, TICK, Regions, Role, Thresholds, Window, unit


def direction(name):
    """The same unit vector for the same name, and a nearly perpendicular one for any other."""
    return unit(np.random.default_rng(zlib.crc32(str(name).encode())).normal(size=256))


def blend(**shares):
    """A print between those of the named people."""
    return unit(sum(direction(name) * share for name, share in shares.items()))


def tone(hertz, seconds, level=0.3):
    """A tone stands for a voice, and its pitch for whose it is."""
    times = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    return (level * np.sin(2 * np.pi * hertz * times)).astype(np.float32)


def silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def pitch(audio):
    return round(np.abs(np.fft.rfft(audio)).argmax() * SAMPLE_RATE / len(audio) / 100) * 100


def find_tones(audio):
    """Stands in for voice detection."""
    step = SAMPLE_RATE // 50
    loud = np.abs(audio[: len(audio) // step * step]).reshape(-1, step).max(axis=1) > 0.01
    edges = np.flatnonzero(np.diff(np.r_[0, loud, 0])) / 50
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


class ScriptedModels:
    """`words` and `replies` are used up in order; an exception among them is raised.

    The language model replies with `replies` first, then as `on` says, and else with `fallback`.
    """

    def __init__(self):
        self.names = {role: f"scripted-{role}" for role in Role}
        self.remote_host, self.fallback, self._by_prompt = None, "", {}
        self.words, self.replies, self.prompts = [], [], []
        self.faces, self.subjects, self.formers, self.voices = {}, {}, {}, {}
        self.writing, self.things = {}, {}

    def name(self, role):
        return self.names.get(role)

    def choice(self, role):
        return self.names[role]

    def former(self, role, choice):
        return self.formers[choice]

    def errors(self):
        missing = (role for role in Role if role not in self.names)
        return [NotInstalled(f"The {role} model is not installed.") for role in missing]

    def problems(self):
        return [str(error) for error in self.errors()]

    def question(self):
        return nullcontext()

    keeping = question

    def take(self, inventory, gpu):
        self.inventory = inventory

    def await_turn(self):
        pass

    def close(self):
        pass

    def thresholds(self, role):
        return Thresholds(
            same=0.55,
            settled=0.65,
            doubt=0.1,
            margin=0.05,
            nearby=0.5 if role is Role.VOICES else 0.4,
        )

    def run(self, role, method, sample):
        assert method == "check"
        if role is Role.SPEECH:
            self.transcribe(sample.audio, "en")
        return 1, "checks a second"

    def transcribe(self, audio, language, vocabulary=(), speech=None):
        self.vocabulary = list(vocabulary)
        return self._next(self.words)

    def segment(self, audio):
        """One window, in which each pitch is a speaker."""
        ticks = audio[: len(audio) // TICK * TICK].reshape(-1, TICK)
        pitches = np.array([pitch(tick) if np.abs(tick).max() > 0.01 else 0 for tick in ticks])
        speakers = pitches[:, None] == [*np.unique(pitches[pitches > 0]), -1]
        return [Window(0, speakers.any(axis=1).astype(np.float32), speakers.astype(np.float32))]

    def find_faces(self, jpeg):
        return self.faces.get(jpeg, [])

    def locate_faces(self, jpeg):
        return [face.box for face in self.faces.get(jpeg, [])]

    def follow_face(self, jpeg, near):
        return near

    def embed_voices(self, utterances):
        return np.array([self.voices.get(p := pitch(audio), direction(p)) for audio in utterances])

    def embed_texts(self, texts):
        return unit(np.array([sum(map(direction, terms(t)), direction(t) / 10) for t in texts]))

    def embed_pictures(self, jpegs):
        return np.array([direction(self.subjects.get(jpeg, jpeg)) for jpeg in jpegs])

    def embed_picture_words(self, text):
        shown = (subject for subject in self.subjects.values() if subject in text)
        return direction(next(shown, text))

    def locate_writing(self, jpeg):
        return [line.box for line in self.read_writing(jpeg)]

    def read_writing(self, jpeg):
        return self.writing.get(jpeg, [])

    def find_things(self, jpeg):
        """`things` has a box for each name. A name fits its own region by 0, and others by -10."""
        shown = self.things.get(jpeg, {"door": (0, 0, 1, 1)})
        ones = np.ones(len(shown), np.float32)
        boxes, vectors = np.array(list(shown.values())), self.embed_thing_words(list(shown))
        return Regions(boxes, list(shown), 0 * ones, vectors, -ones, 10 * ones)

    def embed_thing_words(self, names):
        return np.array([direction(name) for name in names])

    def rerank(self, query, passages):
        """From -10 to 10, by the share of the query's topic that a passage has."""
        wanted = set(topic_terms(query, or_all=True))
        return [20 * len(wanted & {*terms(p)}) / max(1, len(wanted)) - 10 for p in passages]

    def on(self, kind, *replies):
        """Answer the prompts of this kind with the replies in turn. The last one stays."""
        self._by_prompt[kind.instruction] = list(replies)

    def asked(self, kind):
        return [prompt.text for prompt in self.prompts if prompt.instruction == kind.instruction]

    def complete(self, prompt, watch=lambda _: None):
        text = self._reply(prompt)
        for end in range(0, len(text), 5):
            watch(text[:end])
        return text

    def classify(self, prompt, labels, watch=lambda _: None):
        """A reply is a text that begins with its label, or each label's chance."""
        watch("")
        reply = self._reply(prompt)
        if isinstance(reply, dict):
            return dict.fromkeys(labels, 0) | reply
        return {label: float(reply.startswith(label)) for label in labels}

    def _reply(self, prompt):
        self.prompts.append(prompt)
        script = self._by_prompt.get(prompt.instruction, [self.fallback])
        reply = self._next(self.replies or (script if script[1:] else [*script]))
        return reply(prompt) if callable(reply) else reply

    def _next(self, script):
        step = script.pop(0)
        if isinstance(step, BaseException):
            raise step
        return step
