"""The service's parts that work on what is stored, joined."""

from collections.abc import Callable

from lifelog.service.people import PeopleService
from lifelog.service.protocol import Progress, quiet
from lifelog.service.recall import RecallService


class MemoryService(PeopleService, RecallService):
    def _think(self, go_on: Callable[[], bool]) -> None:
        """The background's work that may need the language model. `go_on` is asked at each step."""
        self._describer.drain(quiet, go_on=go_on)

    def _keep_up(self, describe: bool, progress: Progress) -> None:
        if describe:
            self._describer.drain(progress)
