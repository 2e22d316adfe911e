import json

import pytest
from typer.testing import CliRunner

from lifelog.cli import build
from lifelog.service.ipc.host import Access, Host
from tests.support.making import transcript


@pytest.fixture
def lifelog(home, empty_vault, monkeypatch, tmp_path):
    """Runs the command through a running host, with no model and two lines of talk."""
    for name, value in (("HOME", home.folder), ("MODELS", home.models), ("PACK", "tiny")):
        monkeypatch.setenv(f"LIFELOG_{name}", str(value))
    host = Host(home, Access(empty_vault[1]), "app")

    def run(*arguments, typed=None, plain=False):
        words = [*map(str, arguments), *["--json"] * (not plain)]
        done = CliRunner().invoke(build(print), words, typed, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout if plain else json.loads(done.stdout)

    run(
        "import", transcript(tmp_path / "a.jsonl", ("Ana", "The code is marzipan."), ("Ben", "Oh."))
    )
    run.host = host
    yield run
    host.close()
