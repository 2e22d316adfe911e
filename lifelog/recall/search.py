"""Three search paths, by meaning, by words and by picture, joined by rank fusion."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from lifelog.errors import LifelogError
from lifelog.logs import log_failure
from lifelog.memory.record import Filter, Kind, Record
from lifelog.memory.vault import Vault
from lifelog.recall.topics import topic_terms
from lifelog_models.errors import ModelError
from lifelog_models.models import Models
from lifelog_models.values import Role, Vectors

FUSION_K = 60
DEPTH = 50  # Of each path's list.
# Earlier questions would match a question best of all, so they come up only when asked for.
SEARCHED = tuple(kind for kind in Kind if kind not in (Kind.MESSAGE, Kind.GAP))
# SigLIP gives a matching picture about 0.10 and an unrelated one under 0.02. Some picture is always
# the nearest, and without this floor it would tie with the best words.
MIN_PICTURE_COSINE = 0.05


@dataclass(frozen=True)
class Hit:
    record: Record
    text_cosine: float = 0
    picture_cosine: float = 0


class Finder:
    def __init__(self, vault: Vault, models: Models) -> None:
        self._vault, self._models = vault, models

    def search(
        self,
        query: str,
        count: int,
        where: Filter,
        image: bytes | None = None,
        seen: Collection[str] = (),
    ) -> list[Hit]:
        """The best first. What was `seen` is left out before the cut, so that it costs no place."""
        vault, models, depth = self._vault, self._models, max(DEPTH, count)
        query = query.encode(errors="replace").decode()  # An argument need not be UTF-8.
        query = vault.people.directory.with_names(query)
        where = replace(where, kinds=where.kinds or SEARCHED)
        among = set(vault.records.ids(where)).difference(seen)
        frames = among.intersection(vault.records.ids(Filter((Kind.FRAME,))))

        def nearest(role: Role, among: set[str], vector: Callable[[], Vectors]) -> dict[str, float]:
            model = models.name(role)
            try:
                return (
                    vault.vectors.nearest(role, model, vector(), depth, among)
                    if model and among
                    else {}
                )
            except ModelError as error:
                log_failure(f"searching {role}", error)  # The other paths still find something.
                return {}

        texts: dict[str, float] = {}
        pictures: dict[str, float] = {}
        paths: list[Collection[str]] = []
        if query.strip():
            texts = nearest(Role.TEXT, among - frames, lambda: models.embed_texts([query])[0])
            pictures = nearest(Role.PICTURES, frames, lambda: models.embed_picture_words(query))
            if among != frames:
                pictures = {
                    i: cosine for i, cosine in pictures.items() if cosine >= MIN_PICTURE_COSINE
                }
            paths += [
                vault.with_terms(topic_terms(query, or_all=True), depth, among),
                texts,
                pictures,
            ]
        if image:
            if not models.name(Role.PICTURES):
                raise LifelogError(
                    "Searching by picture needs its model. Run `lifelog models install`."
                )
            paths.append(nearest(Role.PICTURES, frames, lambda: models.embed_pictures([image])[0]))
        records = vault.records.get(fuse(paths)[:count])
        return [Hit(r, texts.get(r.id, 0), pictures.get(r.id, 0)) for r in records]


def fuse(paths: Collection[Collection[str]]) -> list[str]:
    scores: dict[str, float] = defaultdict(float)
    for path in paths:
        for rank, record in enumerate(path, 1):
            scores[record] += 1 / (FUSION_K + rank)
    return sorted(scores, key=lambda record: -scores[record])
