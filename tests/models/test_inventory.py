import re

import pytest

from lifelog_models.catalogue import catalogue
from lifelog_models.errors import Unavailable
from lifelog_models.install import place
from lifelog_models.inventory import Inventory, Origin, find_parts
from lifelog_models.types import Role


def fill(folder, *names):
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).write_text(name)


def test_every_pack_fills_every_role():
    assert catalogue().packs.keys() == {"tiny", "cpu", "standard", "large"}
    for pack, roles in catalogue().packs.items():
        assert {role: len(catalogue().choices(pack, role)) for role in Role} == {
            r: len(n) for r, n in roles.items()
        }


@pytest.mark.parametrize("model", [m for m in catalogue().models if m.ready], ids=lambda m: m.name)
def test_ready_made_files_are_pinned_and_are_what_the_adapter_needs(tmp_path, model):
    for source in model.ready:
        assert re.fullmatch("[0-9a-f]{40}", source.revision)
        assert all(re.fullmatch("[0-9a-f]{64}", checksum) for checksum in source.files.values())
        fill(tmp_path, *(name.rpartition("/")[2] for name in source.files))
    parts = find_parts(model.role, tmp_path)
    assert ("projector" in parts) == model.sees


def test_the_second_choice_serves_until_the_first_is_whole(tmp_path):
    inventory = Inventory(tmp_path, "tiny", {})
    with pytest.raises(Unavailable, match="lifelog models install"):
        inventory.locate(Role.VOICES)
    for name in ("resemblyzer", "campplus"):
        place(tmp_path / name, Origin.HUB, lambda folder: fill(folder, "a.onnx"))
        assert inventory.locate(Role.VOICES).id == name
    (tmp_path / "campplus/a.onnx").write_text("cut")
    assert inventory.locate(Role.VOICES).id == "resemblyzer"


def test_a_file_of_the_owners_brings_its_companions_and_has_an_id_of_its_own(tmp_path):
    def locate(name):
        return Inventory(tmp_path, "tiny", {Role.LANGUAGE: str(tmp_path / name)}).locate(
            Role.LANGUAGE
        )

    fill(tmp_path, "a.gguf", "b.gguf", "MMPROJ-a.gguf")
    assert locate("b.gguf").parts == {
        "model": tmp_path / "b.gguf",
        "projector": tmp_path / "MMPROJ-a.gguf",
    }
    assert locate("a.gguf").id != locate("b.gguf").id
    for name, cause in (("", "2 are there"), ("c.gguf", "neither a file")):
        with pytest.raises(Unavailable, match=cause):
            locate(name)


def test_a_language_model_that_sees_fills_the_vision_role_too(tmp_path):
    def seeing(pack, **chosen):
        inventory = Inventory(tmp_path, pack, {Role(role): name for role, name in chosen.items()})
        return [model.name for model in inventory.choices(Role.VISION)] or inventory.locate(
            Role.VISION
        ).parts

    fill(tmp_path / "own", "a.gguf", "mmproj.gguf")
    fill(tmp_path / "blind", "a.gguf")
    assert seeing("cpu") == seeing("cpu", language=str(tmp_path / "blind")) == ["smolvlm-256m"]
    assert seeing("tiny", language="qwen3-vl-2b") == ["qwen3-vl-2b"]
    assert seeing("standard", vision="smolvlm-256m") == ["smolvlm-256m"]
    assert seeing("cpu", language=str(tmp_path / "own"))["model"] == tmp_path / "own/a.gguf"
