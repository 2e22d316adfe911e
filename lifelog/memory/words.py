"""BM25 over records' words. The index lives in RAM alone: a saved one would be plaintext."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cache

import tantivy

from lifelog.memory.record import Kind, Record

# Chinese and Japanese are written without spaces, and are indexed as pairs of characters.
UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")
TYPE_WORDS = {"promise": "A promise: ", "plan": "A plan: ", "decision": "A decision. Decided: "}
WRITER_BYTES = 15_000_000


@cache
def _analyzer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in (tantivy.Filter.ascii_fold(), tantivy.Filter.stemmer("english")):
        builder = builder.filter(step)
    return builder.build()


def terms(text: str) -> list[str]:
    """Stems, without case, accents or punctuation."""

    def pairs(found: re.Match[str]) -> str:
        run = found[0]
        return " " + " ".join(run[n : n + 2] for n in range(max(1, len(run) - 1))) + " "

    return _analyzer().analyze(UNSPACED.sub(pairs, unicodedata.normalize("NFKC", text).casefold()))


def plain(text: str) -> str:
    """Whole words and symbols, without case, accents or the punctuation of a sentence."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    bare = unicodedata.normalize("NFC", re.sub(r"[\u0300-\u036f]", "", letters))
    # A point or a minus in a number is part of it.
    return " ".join(re.findall(r"(?<!\w)-?\d+(?:[.,:]\d+)*(?!\w)|\w+|[$€£¥%+#]", bare))


def typed(record: Record) -> str:
    """Nobody says "promise" in making one, and everybody does in asking for it."""
    return TYPE_WORDS.get(record.category or "", "") + record.text


def searchable(record: Record) -> str:
    named = record.kind in (Kind.SPEECH, Kind.SIGHTING)
    return " ".join((*record.names, record.text)) if named else typed(record)


class WordIndex:
    def __init__(self) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("id", stored=True, tokenizer_name="raw")
        builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
        self._schema = builder.build()
        self._index = tantivy.Index(self._schema)

    def put(self, records: Iterable[Record], replacing: Iterable[str] = ()) -> None:
        writer = self._index.writer(WRITER_BYTES, 1)
        for gone in replacing:
            writer.delete_documents_by_term("id", gone)
        for record in records:
            words = " ".join(terms(searchable(record)))
            writer.add_document(tantivy.Document(id=record.id, terms=words))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def rarity(self, term: str) -> float:
        """BM25's inverse document frequency."""
        searcher = self._index.searcher()
        having = min(searcher.doc_freq("terms", term), searcher.num_docs)
        return math.log(1 + (searcher.num_docs - having + 0.5) / (having + 0.5))

    def search(self, wanted: Collection[str], count: int, among: Collection[str]) -> list[str]:
        # Term queries, since tantivy's parser would read the owner's punctuation as syntax.
        query, should, must = tantivy.Query, tantivy.Occur.Should, tantivy.Occur.Must
        any_term = query.boolean_query(
            [(should, query.term_query(self._schema, "terms", term, "freq")) for term in wanted]
        )
        allowed = query.const_score_query(query.term_set_query(self._schema, "id", list(among)), 0)
        searcher = self._index.searcher()
        hits = searcher.search(query.boolean_query([(must, any_term), (must, allowed)]), count).hits
        return [searcher.doc(address)["id"][0] for _, address in hits]
