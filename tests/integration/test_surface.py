"""What Lifelog offers stays offered. surface.txt has a line for each part of it.

After adding to the interface, run this file with LIFELOG_PIN=1, which adds lines and removes none.
"""

import asyncio
import dataclasses
import inspect
import json
import os
from enum import Enum
from pathlib import Path
from typing import get_args, get_type_hints

import typer
from pydantic import BaseModel
from typer.testing import CliRunner

import lifelog
from lifelog import cli, mcp_server
from lifelog.agenda.reminders import Reminder
from lifelog.agenda.today import Today
from lifelog.capture.devices.feeds import Devices
from lifelog.dates.times import Hours
from lifelog.recall.chat.chat import Answer
from lifelog.recall.views.day import Day
from lifelog.recall.views.evidence import Moment
from lifelog.service.parts.chat import Exchanged
from lifelog.service.parts.learning import Policy
from lifelog.service.parts.people import Profile
from lifelog.settings.schema import Settings
from lifelog.upkeep.digest import Digest
from lifelog.vault.facts.owner_edits import Conflict, History
from lifelog.vault.people.suggestions import Suggestion
from lifelog.vault.records.browse import Usage
from tests.support.making import transcript

PINNED = Path(__file__).with_name("surface.txt")
APP = cli.build(lambda: 0)
# JSON whose lists are empty in a small vault, or that needs devices, is pinned by its type.
TYPED_JSON = {
    "chat": Answer,
    "chats ID": Exchanged,
    "devices": Devices,
    "digest": Digest,
    "history": History,
    "people suggestions": Suggestion,
    "people show": Profile,
    "policy": Policy,
    "reminders": Reminder,
    "review": Conflict,
    "search --clips": Moment,
    "timeline": Day,
    "today": Today,
    "usage": Usage,
}


def check(part, offered):
    offered, lines = {f"{part} {line}" for line in offered}, PINNED.read_text().splitlines()
    if os.environ.get("LIFELOG_PIN"):
        lines = sorted(offered.union(lines))
        PINNED.write_text("".join(f"{line}\n" for line in lines))
    pinned = {line for line in lines if line.startswith(f"{part} ")}
    assert pinned
    assert sorted(pinned - offered) == [], "These were offered, and must stay."


def type_paths(hint, path):
    """Every field within a type, and every value of a choice."""
    yield path
    if hint is Hours or (hint is lifelog.Record and "." in path):
        return  # The one is written as text, and the other's fields are pinned once.
    if isinstance(hint, str):
        yield f"{path} = {hint}"
    elif isinstance(hint, type) and issubclass(hint, Enum):
        yield from (f"{path} = {member.value}" for member in hint)
    elif isinstance(hint, type) and issubclass(hint, BaseModel):
        for name, field in hint.model_fields.items():
            yield from type_paths(field.annotation, f"{path}.{name}")
    elif isinstance(hint, type) and dataclasses.is_dataclass(hint):
        for name, inner in get_type_hints(hint).items():
            yield from type_paths(inner, f"{path}.{name}")
    for inner in get_args(hint):
        yield from type_paths(inner, path)


def value_paths(value, path):
    if isinstance(value, list):
        for item in value:
            yield from value_paths(item, f"{path}[]")
    elif isinstance(value, dict) and not ("kind" in value and "." in path):
        for name, item in value.items():
            # The keys of these are data.
            inner = None if name in ("kinds", "trusted", "versions", "weights") else item
            yield from (f"{path}.{name}", *value_paths(inner, f"{path}.{name}"))


def signature_lines(function, name):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {place}"
        optional = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        yield f"{name}({parameter.name}{where}{optional})"


def command_lines(command, path):
    yield path
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for parameter in command.params:
        positional = parameter in arguments
        for name in (
            [f"argument {arguments.index(parameter) + 1}"] if positional else parameter.opts
        ):
            yield f"{path} {name}"
            yield from [f"{path} {name} is optional"] * (positional and not parameter.required)
            for choice in parameter.shell_complete(command.context_class(command), ""):
                yield from [f"{path} {name} = {choice.value}"] * bool(choice.value)
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_lines(inner, f"{path} {name}")


def test_the_python_api():
    def lines():
        for name in lifelog.__all__:
            value = getattr(lifelog, name)
            yield from type_paths(value if isinstance(value, type) else None, name)
        yield from signature_lines(lifelog.connect, "connect")
        for name, method in vars(lifelog.Memory).items():
            if not name.startswith("_"):
                yield from signature_lines(method, f"Memory.{name}")

    check("python", lines())


def test_the_commands():
    check("command", command_lines(typer.main.get_command(APP), "lifelog"))


def test_the_settings():
    check("setting", type_paths(Settings, "settings"))


def test_the_mcp_tools():
    def lines():
        for tool in asyncio.run(mcp_server.build().list_tools()):
            required = tool.input_schema.get("required", ())
            for name in tool.input_schema["properties"]:
                yield f"{tool.name}({name}{'' if name in required else ', optional'})"
            result = get_type_hints(getattr(mcp_server, tool.name))["return"]
            yield from type_paths(result, tool.name)

    check("mcp", lines())


def test_the_json(app, tmp_path, login_folder):
    lines = [line for name, hint in TYPED_JSON.items() for line in type_paths(hint, name)]

    def run(command, *arguments, typed=""):
        words = [*command.split(), *map(str, arguments), "--json"]
        done = CliRunner().invoke(APP, words, input=typed, catch_exceptions=False)
        lines.extend(value_paths(printed := json.loads(done.stdout), command))
        return printed

    more = transcript(tmp_path / "more.jsonl", ("Cleo", "The bins are out."))
    run("import --no-describe", more, tmp_path / "talk.jsonl")
    fact = run("remember", "The code is 1234.")["id"]
    run("rate", run("ask", "What is the code?")["id"], "right")
    run("feedback", "code", "--good", fact)
    run("pin", fact)
    run("undo")
    run("search", "code")
    run("people name", "Cleo", "Clea")
    run("forget --dry-run", "--id", fact)
    run("forget --yes", "--id", fact)
    run("export", tmp_path / "export")
    run("backup", tmp_path / "backup")
    for command in ("log", "people", "status", "models", "autostart", "doctor", "lock", "unlock"):
        run(command)
    run("keys passphrase", typed="another\n")
    secret = run("keys recovery")["recovery_key"]
    run("backup", tmp_path / "newer")
    app.close()
    run("restore --replace --recovery-key", tmp_path / "newer", typed=secret)
    run("repair")
    check("json", lines)
