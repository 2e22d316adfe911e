import pytest

from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.settings import Settings, load_settings


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.delenv("LIFELOG_PACK", raising=False)

    def load(content):
        (tmp_path / "settings.toml").write_bytes(content)
        return load_settings(Home(tmp_path, tmp_path))

    return load


def test_settings_as_notepad_saves_them(load):
    typed = b'\xef\xbb\xbfPack = "Large"\r\ncamera = 1\r\n\r\n[Trust]\r\nWord = true\r\n'
    assert load(typed) == Settings(pack="large", camera="1", trust={"word": True})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"camra = 1", "camra in .*no such setting"),
        (b'language = "jp"', "such as en or ja"),
        (rb'models.speech = "D:\temp\new"', "single quotes"),
        (b"rounds = 0", "rounds in .*greater than"),
        (b'[models]\nvoice = "x"', "models.voice in .*'voices'"),
        (b"pack = tiny", "not TOML.*line 1"),
        (b"gpu = true\nGPU = false", "twice"),
        ("gpu = true".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_is_named(load, content, cause):
    with pytest.raises(LifelogError, match=cause):
        load(content)


def test_the_environment_chooses_the_pack(load, monkeypatch):
    monkeypatch.setenv("LIFELOG_PACK", "standard")
    assert load(b'pack = "tiny"').pack == "standard"
    monkeypatch.setenv("LIFELOG_PACK", "huge")
    with pytest.raises(LifelogError, match="LIFELOG_PACK"):
        load(b"")
