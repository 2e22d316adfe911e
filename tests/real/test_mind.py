"""The real 3B model, from recorded talk to a fact to an answer."""

from lifelog.cli.commands.demo import SAMPLE
from lifelog_models.install import install
from lifelog_models.inventory import Inventory
from lifelog_models.types import Role
from tests.support.copies import report


def test_recorded_talk_becomes_a_fact_and_an_answer_in_a_sentence(inventory, lifelog):
    assert install(Inventory(inventory.folder, "cpu", {}), report, [Role.LANGUAGE]) == {}
    lifelog.env["LIFELOG_PACK"] = "cpu"
    lifelog("import", SAMPLE)
    (key,) = (fact for fact in lifelog("facts") if "pot" in fact["text"])
    assert "key" in key["text"] and key["written_by"] == "model:smollm3-3b"
    answer = lifelog("ask", "Where is the key?")
    assert "pot" in answer["answer"] and len(answer["answer"]) < 80 and not answer["quoted"]
    assert {key["id"], *key["evidence"]} & {record["id"] for record in answer["citations"]}
    assert not lifelog("ask", "What colour is the plumber's van?")["answered"]
