"""Distant supervision from the catalogue: a match is a positive, and the label of every other token is missing."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from tagscout.constants import LABEL
from tagscout.datasets.docbins import mark_origin
from tagscout.datasets.splits import compute_text_key, truncate_text
from tagscout.model.bio import REJECTED_SPANS_KEY
from tagscout.paths import Paths
from tagscout.records import LabelledText
from tagscout.storage.database import open_language_database
from tagscout.storage.parquet import read_records, read_terms
from tagscout.text.matching import PhraseMatcher
from tagscout.text.normalization import has_capitalized_nouns
from tagscout.text.sentences import is_sentence_start

# Bounds the training time, whatever the size of the corpus.
MAX_SAMPLED_TEXTS = 20_000


def sample_texts(tables: Path, sources: Sequence[str]) -> dict[str, str]:
    """Return a sample of the distinct texts of `sources`, truncated, by text key.

    The sample is the texts with the lowest keys, so a new text changes it only if that text is sampled.
    """
    clause = "FROM texts WHERE list_contains($sources, source)"
    sampled_keys = f"SELECT DISTINCT key {clause} ORDER BY key LIMIT {MAX_SAMPLED_TEXTS}"
    query = f"SELECT DISTINCT text {clause} AND key IN ({sampled_keys})"
    with open_language_database(tables) as database:
        texts = sorted(text for (text,) in database.execute(query, {"sources": list(sources)}).fetchall())
    return dict(sorted({compute_text_key(text): truncate_text(text) for text in texts}.items()))


def list_gold_labels(paths: Paths) -> list[str]:
    return sorted({span["label"] for text in read_records(paths.gold, LabelledText) for span in text.spans})


def get_catalog_label(paths: Paths) -> str:
    """Return the label of a catalogue match: that of the gold if it has exactly one, and otherwise `LABEL`."""
    labels = list_gold_labels(paths)
    return labels[0] if len(labels) == 1 else LABEL


def iter_matched_docs(nlp: Language, paths: Paths, texts: list[str]) -> Iterator[Doc]:
    """Yield `texts` with catalogue matches as entities, and rejected phrases as a span group of negatives."""
    tables, label = paths.tables, get_catalog_label(paths)
    catalog_matcher = PhraseMatcher(str(nlp.lang), read_terms(tables / "names.parquet"))
    rejected_matcher = PhraseMatcher(str(nlp.lang), read_terms(tables / "rejected.parquet"))
    for text in texts:
        doc = nlp.make_doc(text)
        positives = [Span(doc, start, end, label) for start, end in catalog_matcher.find_matches(doc)]
        negatives = [Span(doc, start, end) for start, end in rejected_matcher.find_matches(doc)]
        spans = filter_spans(positives + negatives)
        doc.spans[REJECTED_SPANS_KEY] = [span for span in spans if not span.label_]
        doc.set_ents([span for span in spans if span.label_ and not _is_part_of_name(span)], default="missing")
        yield mark_origin(doc, "catalog", paths.lang)


def _is_part_of_name(span: Span) -> bool:
    """Return whether `span` is in a proper name, as in "British Museum". As a positive, it would get names tagged."""
    doc = span.doc
    if not span[0].is_title:
        return False
    if not has_capitalized_nouns(doc.lang_) and not is_sentence_start(doc.text, span.start_char):
        return True
    neighbours = [*doc[max(0, span.start - 1) : span.start], *doc[span.end : span.end + 1]]
    return any(token.is_title and not is_sentence_start(doc.text, token.idx) for token in neighbours)
