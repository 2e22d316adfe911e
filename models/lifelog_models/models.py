"""Every role behind one object, for the host process."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, cast

from lifelog_models.endpoint import Endpoint, served_roles
from lifelog_models.errors import BadInput, Interrupted, ModelError, Unavailable
from lifelog_models.hardware import Card, find_card
from lifelog_models.inventory import Installed, Inventory
from lifelog_models.placement import Placer
from lifelog_models.process import Worker
from lifelog_models.types import (
    CPU,
    LLAMA_ROLES,
    Audio,
    Box,
    Face,
    Lettering,
    Prompt,
    Regions,
    Role,
    Running,
    Setup,
    Span,
    Thresholds,
    Usage,
    Vectors,
    Window,
    Word,
)
from lifelog_models.worker import Call

LABEL_TOKENS = 6
Watch = Callable[[str], None]  # Gets the text so far, and ends the work by raising.


class Models:
    def __init__(
        self,
        inventory: Inventory,
        gpu: bool = True,
        endpoint: Endpoint | None = None,
        find_card: Callable[[], Card | None] = find_card,
        new_worker: Callable[[], Worker] = Worker,
    ) -> None:
        self._inventory = inventory
        self._gpu = gpu
        self._endpoint = endpoint
        self._server = None
        if endpoint:
            from lifelog_models.server.client import Server

            self._server = Server(endpoint)
        # The language model has a worker to itself, so that speech never waits for a description.
        self._senses, self._language = new_worker(), new_worker()
        self._find_card = find_card
        self._placer = Placer(inventory, gpu, find_card)
        self._installed: dict[Role, Installed] = {}
        self._former: dict[str, Models] = {}
        self._broken: dict[Role, str] = {}
        self._asking: set[int] = set()
        self._keeping: set[int] = set()  # Threads whose prompts may stay in the worker's cache.
        self._cached: set[int] = set()  # Those of them that have left one there.
        self._turn = threading.Condition()

    @property
    def remote_host(self) -> str | None:
        """The other machine that the owner's server is, or passes prompts on to."""
        return self._server.remote_host if self._server else None

    def close(self) -> None:
        self._senses.close()
        self._language.close()
        if self._server:
            self._server.close()
        for former in self._former.values():
            former.close()

    def take(self, inventory: Inventory, gpu: bool) -> None:
        """Go on with another choice of models, or with what has been installed since."""
        self._inventory = inventory
        self._gpu = gpu
        self._installed = {}
        self._broken = {}
        self._placer = Placer(inventory, gpu, self._find_card)
        self._senses.restart()
        self._language.restart()

    def choice(self, role: Role) -> str:
        """Return what `former` takes to bring the role's present model back."""
        return self._locate(role).choice

    def former(self, role: Role, choice: str) -> "Models":
        """Models with an earlier encoder in one role, for prints that cannot be made anew."""
        if choice not in self._former:
            self._former[choice] = Models(
                replace(self._inventory, chosen={role: choice}), self._gpu
            )
        return self._former[choice]

    def name(self, role: Role) -> str | None:
        """Return the id of the role's model, or None while the role is switched off."""
        if self._endpoint and self._is_served(role):
            return self._endpoint.id
        try:
            return self._locate(role).id
        except Unavailable:
            return None

    def problems(self) -> list[str]:
        return [str(error) for error in self.errors()]

    def errors(self) -> list[ModelError]:
        found = [ModelError(problem) for problem in self._placer.problems()]
        if self._server and self._server.problem:
            found.append(ModelError(self._server.problem))
        for role in Role:
            try:
                if not self._is_served(role):
                    self._locate(role)
            except Unavailable as error:
                found.append(error)
        return found

    def running(self, role: Role) -> Running | None:
        """Return where the role's model last ran, if it has."""
        return self._worker(role).running.get(self._filled_by(role))

    def usage(self) -> Usage:
        """Return the built-in language model's token counts."""
        return cast(Usage, self._call(Role.LANGUAGE, "usage"))

    @contextmanager
    def question(self) -> Iterator[None]:
        """Make other threads' calls wait until this ends, and break off the one under way."""
        with self._turn:
            self._asking.add(threading.get_ident())
        try:
            with self.keeping():
                yield
        finally:
            with self._turn:
                self._asking.discard(threading.get_ident())
                self._turn.notify_all()

    @contextmanager
    def keeping(self) -> Iterator[None]:
        """Let the language model reuse what it has read until this ends, and no longer.

        So nothing that is forgotten afterwards can linger in its cache.
        """
        thread = threading.get_ident()
        outermost = thread not in self._keeping
        self._keeping.add(thread)
        try:
            yield
        finally:
            if outermost:
                self._keeping.discard(thread)
                self._wipe()

    def run(self, role: Role, method: str, *arguments: object) -> Any:
        """Call a method of the role's adapter. The methods below are typed forms of this."""
        return self._call(role, method, *arguments)

    def transcribe(
        self,
        audio: Audio,
        language: str | None,
        vocabulary: Sequence[str] = (),
        speech: Sequence[Span] | None = None,
    ) -> list[Word]:
        """`speech` says where to listen. Without it, the voice detector does."""
        words = self._call(Role.SPEECH, "transcribe", audio, language, vocabulary, speech)
        return cast(list[Word], words)

    def segment(self, audio: Audio) -> list[Window]:
        return cast(list[Window], self._call(Role.TURNS, "segment", audio))

    def find_faces(self, jpeg: bytes) -> list[Face]:
        return cast(list[Face], self._call(Role.FACES, "find", jpeg))

    def locate_faces(self, jpeg: bytes) -> list[Box]:
        return cast(list[Box], self._call(Role.FACES, "locate", jpeg))

    def follow_face(self, jpeg: bytes, near: Box) -> Box | None:
        return cast(Box | None, self._call(Role.FACES, "follow", jpeg, near))

    def embed_voices(self, utterances: list[Audio]) -> Vectors:
        return cast(Vectors, self._call(Role.VOICES, "embed", utterances))

    def thresholds(self, role: Role) -> Thresholds:
        return cast(Thresholds, self._call(role, "thresholds"))

    def embed_texts(self, texts: list[str]) -> Vectors:
        return cast(Vectors, self._call(Role.TEXT, "embed", texts))

    def embed_pictures(self, jpegs: list[bytes]) -> Vectors:
        return cast(Vectors, self._call(Role.PICTURES, "embed", jpegs))

    def embed_picture_words(self, text: str) -> Vectors:
        return cast(Vectors, self._call(Role.PICTURES, "embed_words", text))

    def locate_writing(self, jpeg: bytes) -> list[Box]:
        return cast(list[Box], self._call(Role.WRITING, "locate", jpeg))

    def read_writing(self, jpeg: bytes) -> list[Lettering]:
        return cast(list[Lettering], self._call(Role.WRITING, "read", jpeg))

    def find_things(self, jpeg: bytes) -> Regions:
        return cast(Regions, self._call(Role.THINGS, "find", jpeg))

    def embed_thing_words(self, names: list[str]) -> Vectors:
        return cast(Vectors, self._call(Role.THINGS, "embed_words", names))

    def rerank(self, query: str, passages: list[str]) -> list[float]:
        return cast(list[float], self._call(Role.RERANKER, "score", query, passages))

    def complete(self, prompt: Prompt, watch: Watch = lambda _: None) -> str:
        """Return the model's reply. A prompt with pictures goes to the vision model."""
        role = Role.VISION if prompt.images else Role.LANGUAGE
        return self._converse(role, prompt, None, watch)[0].strip()

    def classify(
        self, prompt: Prompt, labels: Sequence[str], watch: Watch = lambda _: None
    ) -> dict[str, float]:
        """Return each label's probability as the reply. Their first tokens must differ.

        The owner's server writes one label, which gets 1. If it writes none, all get 0.
        """
        prompt = replace(prompt, max_tokens=LABEL_TOKENS)
        text, chances = self._converse(Role.LANGUAGE, prompt, labels, watch)
        if chances is None:
            word = text.strip(" \n\"'*").casefold()
            chances = [float(word.startswith(label.casefold())) for label in labels]
        return dict(zip(labels, chances, strict=True))

    def _converse(
        self, role: Role, prompt: Prompt, labels: Sequence[str] | None, watch: Watch
    ) -> tuple[str, list[float] | None]:
        """Run a prompt to its end, and start it again whenever a question has broken it off."""
        pieces: list[str] = []
        raised: list[BaseException] = []
        whole, chances = False, None

        def take(piece: str) -> bool:
            nonlocal whole
            pieces.append(piece)
            try:
                watch("".join(pieces))
            except BaseException as error:
                raised.append(error)  # Raised here, it would cost the worker its loaded model.
            whole = self._my_turn()
            return whole and not raised

        while not whole:
            whole = True
            if self._server and self._is_served(role):
                self.await_turn()
                pieces.clear()
                self._server.generate(prompt, take)
            else:
                keep = role is Role.LANGUAGE and threading.get_ident() in self._keeping
                if keep:
                    self._cached.add(threading.get_ident())
                call = ("classify", prompt, labels) if labels else ("generate", prompt)
                chances = self._call(
                    self._filled_by(role), *call, keep, on_piece=take, on_start=pieces.clear
                )
            if raised:
                raise raised[0]
        return "".join(pieces), chances

    def await_turn(self) -> None:
        """Returns once no other thread has a question under way."""
        with self._turn:
            self._turn.wait_for(self._my_turn)

    def _wipe(self) -> None:
        if threading.get_ident() in self._cached:
            self._cached.remove(threading.get_ident())
            with suppress(ModelError):  # A worker that died has taken its cache along.
                if Role.LANGUAGE in self._language.loaded:
                    self._call(Role.LANGUAGE, "wipe")

    def _worker(self, role: Role) -> Worker:
        return self._language if role in LLAMA_ROLES else self._senses

    def _is_served(self, role: Role) -> bool:
        """True if the owner's server fills the role."""
        return bool(self._server) and role in served_roles(self._inventory.chosen)

    def _filled_by(self, role: Role) -> Role:
        """Return the role whose adapter does this one's work: one model is loaded only once."""
        same = role is Role.VISION and self.name(role) == self.name(Role.LANGUAGE)
        return Role.LANGUAGE if same else role

    def _my_turn(self) -> bool:
        return not self._asking or threading.get_ident() in self._asking

    def _locate(self, role: Role) -> Installed:
        if role in self._broken:
            raise Unavailable(self._broken[role])
        if role not in self._installed:
            self._installed[role] = self._inventory.locate(role)
        return self._installed[role]

    def _call(
        self,
        role: Role,
        method: str,
        *arguments: object,
        on_piece: Callable[[Any], bool] = lambda _: True,
        on_start: Callable[[], None] = lambda: None,
    ) -> Any:
        model = self._locate(role)
        worker = self._worker(role)
        placer = self._placer
        self.await_turn()
        if worker.pid is None:  # It has rested, and whatever filled the GPU may have gone.
            placer.reconsider(r for r in Role if self._worker(r) is worker)
        plan = placer.plan(role, model, self._senses.loaded)
        step = 0
        while True:
            on_start()
            setup = Setup(
                model.parts, plan.offers[step], model.max_tokens, self._inventory.prefixes
            )
            try:
                result = worker.call(Call(role, setup, method, arguments), on_piece)
            except Interrupted:
                raise
            except BadInput:
                placer.settle(role, plan, step, worker.running.get(role))
                raise
            except ModelError as error:
                # Until an adapter has loaded, nothing says whether it tried the GPU.
                ran = worker.running.get(role)
                last = not setup.video_mib or (ran is not None and ran.provider == CPU)
                if step or not last:  # What fails on the CPU too is no reason to stay there.
                    worker.restart()
                if last:
                    raise self._blamed(role, model, error) from None
                step += 1
            else:
                placer.settle(role, plan, step, worker.running.get(role))
                return result

    def _blamed(self, role: Role, model: Installed, error: ModelError) -> ModelError:
        """Return the error to raise, and switch off a model that does not even load on the CPU."""
        if not isinstance(error, Unavailable):
            return error
        folder = next(iter(model.parts.values())).parent
        self._broken[role] = f"{error} Replace its files in {folder}."
        return Unavailable(self._broken[role])
