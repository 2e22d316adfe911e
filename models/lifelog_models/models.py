"""Every role behind one object, for the vault's owner."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

from lifelog_models.endpoint import Endpoint
from lifelog_models.errors import BadInput, Interrupted, ModelError, Unavailable
from lifelog_models.process import Worker
from lifelog_models.shelf import Installed, Shelf
from lifelog_models.values import Audio, Box, Face, Prompt, Role, Thresholds, Vectors, Word
from lifelog_models.worker import Call


class Models:
    def __init__(self, shelf: Shelf, gpu: bool = True, endpoint: Endpoint | None = None) -> None:
        self._shelf, self._gpu, self._endpoint = shelf, gpu, endpoint
        self.remote_host = endpoint.remote_host if endpoint else None
        self._server = None
        if endpoint:
            from lifelog_models.server import Server

            self._server = Server(endpoint)
        # The language model has a worker to itself, so that speech never waits for a description.
        self._senses, self._language = Worker(), Worker()
        self._installed: dict[Role, Installed] = {}
        self._former: dict[str, Models] = {}
        self._broken: dict[Role, str] = {}
        self._off_gpu: set[Role] = set()
        self._asking: set[int] = set()
        self._turn = threading.Condition()

    def close(self) -> None:
        self._senses.close()
        self._language.close()
        if self._server:
            self._server.close()
        for former in self._former.values():
            former.close()

    def choice(self, role: Role) -> str:
        """What `former` takes to bring the role's present model back."""
        return self._locate(role).choice

    def former(self, role: Role, choice: str) -> "Models":
        """Models with an earlier encoder in one role, for prints that cannot be made anew."""
        if choice not in self._former:
            self._former[choice] = Models(replace(self._shelf, chosen={role: choice}), self._gpu)
        return self._former[choice]

    def name(self, role: Role) -> str | None:
        """The id of the role's model, or None while the role is switched off."""
        if role is Role.LANGUAGE and self._endpoint:
            return self._endpoint.id
        try:
            return self._locate(role).id
        except Unavailable:
            return None

    def problems(self) -> list[str]:
        found = [
            f"The {role} model fell back to the CPU after a failure." for role in self._off_gpu
        ]
        if self._server and self._server.problem:
            found.append(self._server.problem)
        for role in Role:
            try:
                if role is not Role.LANGUAGE or not self._server:
                    self._locate(role)
            except Unavailable as error:
                found.append(str(error))
        return found

    @contextmanager
    def question(self) -> Iterator[None]:
        """Until this ends, other threads' calls wait, and a description under way is broken off."""
        with self._turn:
            self._asking.add(threading.get_ident())
        try:
            yield
        finally:
            with self._turn:
                self._asking.discard(threading.get_ident())
                self._turn.notify_all()

    def transcribe(
        self, audio: Audio, language: str | None, vocabulary: Sequence[str] = ()
    ) -> list[Word]:
        return cast(list[Word], self._call(Role.SPEECH, "transcribe", audio, language, vocabulary))

    def find_faces(self, jpeg: bytes) -> list[Face]:
        return cast(list[Face], self._call(Role.FACES, "find", jpeg))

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

    def rerank(self, query: str, passages: list[str]) -> list[float]:
        return cast(list[float], self._call(Role.RERANKER, "score", query, passages))

    def complete(self, prompt: Prompt, watch: Callable[[str], None] = lambda _: None) -> str:
        """`watch` gets the text so far, and ends the writing by raising.

        If a question breaks it off, it starts again afterwards.
        """
        pieces: list[str] = []
        raised: list[BaseException] = []
        whole = False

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
            if self._server:
                self.await_turn()
                pieces.clear()
                self._server.generate(prompt, take)
            else:
                self._call(Role.LANGUAGE, "generate", prompt, on_piece=take, on_start=pieces.clear)
            if raised:
                raise raised[0]
        return "".join(pieces).strip()

    def await_turn(self) -> None:
        """Returns once no other thread has a question under way."""
        with self._turn:
            self._turn.wait_for(self._my_turn)

    def _my_turn(self) -> bool:
        return not self._asking or threading.get_ident() in self._asking

    def _locate(self, role: Role) -> Installed:
        if role in self._broken:
            raise Unavailable(self._broken[role])
        if role not in self._installed:
            self._installed[role] = self._shelf.locate(role)
        return self._installed[role]

    def _call(
        self,
        role: Role,
        method: str,
        *arguments: object,
        on_piece: Callable[[Any], bool] = lambda _: True,
        on_start: Callable[[], None] = lambda: None,
    ) -> Any:
        parts = self._locate(role).parts
        worker = self._language if role is Role.LANGUAGE else self._senses
        self.await_turn()
        if worker.pid is None:  # It has been idle, and whatever filled the GPU may have gone.
            self._off_gpu -= {r for r in Role if (r is Role.LANGUAGE) == (role is Role.LANGUAGE)}

        def attempt(gpu: bool) -> Any:
            on_start()
            return worker.call(Call(role, parts, gpu, method, arguments), on_piece)

        try:
            if not self._gpu or role in self._off_gpu:
                return attempt(gpu=False)
            try:
                return attempt(gpu=True)
            except (Interrupted, BadInput):
                raise
            except ModelError:
                # Until an adapter has loaded, nothing says whether it tried the GPU.
                if worker.devices.get(role) == "cpu":
                    raise
            worker.restart()
            result = attempt(gpu=False)
            self._off_gpu.add(role)
            return result
        except Unavailable as error:
            folder = next(iter(parts.values())).parent
            self._broken[role] = f"{error} Replace its files in {folder}."
            raise Unavailable(self._broken[role]) from None
