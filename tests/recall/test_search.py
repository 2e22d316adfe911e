import pytest

from lifelog.memory.record import Filter, Kind
from lifelog.recall.search import fuse
from lifelog_models.values import Role


def best(service, query, **where):
    return service.search(query, 3, Filter(**where))[0]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("CAFE", "café"),
        ("what's at 10:30?", "10:30"),
        ("beekeepers", "beekeeper"),
        ("東京", "東京"),
    ],
)
def test_words_alone_find_it_however_it_is_typed(service, models, query, expected):
    del models.names[Role.TEXT]
    assert expected in best(service, query).text


def test_meaning_alone_finds_it(service, models):
    embed = models.embed_texts
    models.embed_texts = lambda _: embed(["beekeeper"])
    assert "beekeeper" in best(service, "apiarist", kinds=(Kind.SPEECH,)).text


def test_words_and_pictures_find_a_picture(tmp_path, service):
    assert "photo.jpg" in [record.source for record in service.search("bicycle", 2, Filter())]
    assert service.search("", 5, Filter(), tmp_path / "photo.jpg")[0].source == "photo.jpg"


def test_a_filter_applies_before_the_cut(service):
    assert [r.who for r in service.search("sister", 3, Filter(person="ben"))] == ["Ben"] * 3


def test_what_is_added_after_the_first_search_is_found(service):
    best(service, "bins")
    fact = service.remember("The bins go out on Tuesday.")
    assert best(service, "bins") == fact
    assert service.evidence(fact).grounds[0].record.kind is Kind.MESSAGE


def test_a_new_text_model_gets_vectors_of_its_own(service, vault, models):
    models.names[Role.TEXT] = "another"
    assert len(vault.vectors.missing(Role.TEXT, "another")) == 17
    service.upkeep(describe=False)
    assert vault.vectors.missing(Role.TEXT, "another") == []


def test_agreement_between_paths_beats_one_first_place():
    assert fuse([["a", "b"], ["c", "b"], []])[0] == "b"
