"""The typed client: the methods of the service that other processes may call.

To serve another method over the socket, add a line for it here.
"""

import inspect
from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from lifelog.service.ipc.protocol import Method
from lifelog.service.parts.agenda import Agenda
from lifelog.service.parts.chat import Chats
from lifelog.service.parts.config import Config
from lifelog.service.parts.edits import Edits
from lifelog.service.parts.facts import Facts
from lifelog.service.parts.forgetting import Forgetting
from lifelog.service.parts.intake import Intake
from lifelog.service.parts.learning import Learning
from lifelog.service.parts.models import ModelManager
from lifelog.service.parts.people import People
from lifelog.service.parts.records import Records
from lifelog.service.parts.search import Search
from lifelog.service.parts.storage import Storage
from lifelog.service.parts.things import Things
from lifelog.service.parts.timeline import Timeline
from lifelog.service.recording.devices import Devices
from lifelog.service.recording.overhearing import Overhearing
from lifelog.service.scheduler.upkeep import Upkeep
from lifelog.service.status import StatusReporter

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Send = Callable[[str, dict[str, Any]], Any]  # Gets a name such as "people.merge", and arguments.

SERVED: dict[str, Method] = {}  # By that name.


class Remote(Generic[Arguments, Result]):
    """A method of a client's part, with the signature of the service's method."""

    def __init__(self, method: Callable[Concatenate[Any, Arguments], Result]) -> None:
        self._method = method

    def __set_name__(self, part: type["Part"], name: str) -> None:
        self._name = f"{part.name}.{name}"
        SERVED[self._name] = self._method

    def __get__(self, part: "Part", _: object) -> Callable[Arguments, Result]:
        def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            arguments = inspect.signature(self._method).bind(None, *args, **kwargs).arguments
            del arguments["self"]
            result: Result = part._send(self._name, arguments)
            return result

        return call


class Part:
    name: str  # Of the attribute of `Service`.

    def __init__(self, send: Send) -> None:
        self._send = send


class RemoteRecords(Part):
    name = "records"
    find = Remote(Records.find)
    page = Remote(Records.page)
    history = Remote(Records.history)
    edit = Remote(Records.edit)
    pin = Remote(Records.pin)


class RemoteTimeline(Part):
    name = "timeline"
    day = Remote(Timeline.day)
    week = Remote(Timeline.week)
    digest = Remote(Timeline.digest)


class RemoteAgenda(Part):
    name = "agenda"
    today = Remote(Agenda.today)
    reminders = Remote(Agenda.reminders)
    add = Remote(Agenda.add)
    accept = Remote(Agenda.accept)
    snooze = Remote(Agenda.snooze)
    change = Remote(Agenda.change)
    take_due = Remote(Agenda.take_due)
    export = Remote(Agenda.export)


class RemoteOverhearing(Part):
    name = "overhearing"
    follow = Remote(Overhearing.follow)


class RemoteFacts(Part):
    name = "facts"
    page = Remote(Facts.page)
    conflicts = Remote(Facts.conflicts)
    close = Remote(Facts.close)
    settle = Remote(Facts.settle)


class RemotePeople(Part):
    name = "people"
    all = Remote(People.all)
    profile = Remote(People.profile)
    suggestions = Remote(People.suggestions)
    rename = Remote(People.rename)
    add_alias = Remote(People.add_alias)
    mark_television = Remote(People.mark_television)
    hidden = Remote(People.hidden)
    mark_owner = Remote(People.mark_owner)
    give = Remote(People.give)
    hide = Remote(People.hide)
    choose_portrait = Remote(People.choose_portrait)
    merge = Remote(People.merge)
    split = Remote(People.split)
    deny = Remote(People.deny)
    accept = Remote(People.accept)
    dismiss = Remote(People.dismiss)


class RemoteThings(Part):
    name = "things"
    all = Remote(Things.all)
    find = Remote(Things.find)
    history = Remote(Things.history)
    pictures = Remote(Things.pictures)
    deny = Remote(Things.deny)
    give_name = Remote(Things.give_name)


class RemoteEdits(Part):
    name = "edits"
    undo = Remote(Edits.undo)


class RemoteSearch(Part):
    name = "search"
    records = Remote(Search.records)
    clips = Remote(Search.clips)
    people = Remote(Search.people)


class RemoteChat(Part):
    name = "chat"
    ask = Remote(Chats.ask)
    consult = Remote(Chats.consult)
    send = Remote(Chats.send)
    remember = Remote(Chats.remember)
    conversations = Remote(Chats.conversations)
    conversation = Remote(Chats.conversation)


class RemoteLearning(Part):
    name = "learning"
    feedback = Remote(Learning.feedback)
    rate = Remote(Learning.rate)
    policy = Remote(Learning.policy)
    roll_back = Remote(Learning.roll_back)
    reset = Remote(Learning.reset)
    switch = Remote(Learning.switch)


class RemoteDevices(Part):
    name = "devices"
    pause = Remote(Devices.pause)
    resume = Remote(Devices.resume)
    switch_camera = Remote(Devices.switch_camera)
    play = Remote(Devices.play)
    listen = Remote(Devices.listen)


class RemoteIntake(Part):
    name = "intake"
    import_files = Remote(Intake.import_files)
    enrol = Remote(Intake.enrol)


class RemoteForgetting(Part):
    name = "forgetting"
    preview = Remote(Forgetting.preview)
    forget = Remote(Forgetting.forget)
    exclude = Remote(Forgetting.exclude)
    finish_erasure = Remote(Forgetting.finish_erasure)


class RemoteStorage(Part):
    name = "storage"
    usage = Remote(Storage.usage)
    export = Remote(Storage.export)
    backup = Remote(Storage.backup)
    verify = Remote(Storage.verify)
    incidents = Remote(Storage.incidents)
    set_passphrase = Remote(Storage.set_passphrase)
    use_keyring = Remote(Storage.use_keyring)
    set_recovery_key = Remote(Storage.set_recovery_key)


class RemoteModels(Part):
    name = "models"
    check = Remote(ModelManager.check)
    repeat_exam = Remote(ModelManager.repeat_exam)


class RemoteConfig(Part):
    name = "config"
    reload = Remote(Config.reload)


class RemoteStatus(Part):
    name = "status"
    read = Remote(StatusReporter.read)


class RemoteUpkeep(Part):
    name = "upkeep"
    run = Remote(Upkeep.run)


class Client:
    """Has the same parts as `Service`, with only the methods that are served."""

    def __init__(self, send: Send) -> None:
        self.records = RemoteRecords(send)
        self.timeline = RemoteTimeline(send)
        self.agenda = RemoteAgenda(send)
        self.overhearing = RemoteOverhearing(send)
        self.facts = RemoteFacts(send)
        self.people = RemotePeople(send)
        self.things = RemoteThings(send)
        self.edits = RemoteEdits(send)
        self.search = RemoteSearch(send)
        self.chat = RemoteChat(send)
        self.learning = RemoteLearning(send)
        self.devices = RemoteDevices(send)
        self.intake = RemoteIntake(send)
        self.forgetting = RemoteForgetting(send)
        self.storage = RemoteStorage(send)
        self.models = RemoteModels(send)
        self.config = RemoteConfig(send)
        self.status = RemoteStatus(send)
        self.upkeep = RemoteUpkeep(send)
