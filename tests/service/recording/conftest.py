"""A service on a machine whose state the test sets."""

import pytest

from benchmarks.support.basics import eventually
from lifelog.domain.record import Filter, Kind
from lifelog.llm.jobs import Job
from lifelog.service.service import Service
from lifelog.settings.schema import Settings
from tests.support.devices import Machine, Microphone
from tests.support.scripted import find_tones


@pytest.fixture
def machine():
    return Machine()


@pytest.fixture
def chosen():
    """Settings. Tests parametrize this."""
    return {}


@pytest.fixture
def start_service(home, vault, models, clock, machine, chosen):
    """Called again, it stands for the next run."""
    settings = Settings(trust=dict.fromkeys(Job, False), **chosen)
    return lambda: Service(home, vault, settings, models, find_tones, clock, machine)


@pytest.fixture
def service(start_service):
    service = start_service()
    yield service
    service.close()


@pytest.fixture
def reaches(service):
    return lambda state: eventually(lambda: service.status.read().state == state)


@pytest.fixture
def microphone(service, clock, reaches):
    microphone = Microphone(clock)
    service.devices.record({"microphone": microphone})
    reaches("recording")
    return microphone


@pytest.fixture
def gaps(service):
    def gaps():
        service.recording.settle()
        found = service.records.find(Filter((Kind.GAP,)))
        return [(gap.text, (gap.end - gap.start).total_seconds()) for gap in found]

    return gaps
