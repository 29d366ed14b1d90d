"""Gold in spaCy's DocBin format."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

lazy from spacy.tokens import DocBin, Span
lazy from spacy.vocab import Vocab

from tagscout.errors import InputError, Location
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.gold.offsets import RawSpan
from tagscout.inputs.gold.spans import GoldRecord, RawText, SkippedText
lazy from tagscout.storage.opinion_annotations import export_opinion_spans

# The span group of Tagscout's opinion component, and spancat's default.
SPAN_GROUPS = ("opinions", "sc")


def read_docbin(directory: InputDirectory, path: Path) -> Iterator[GoldRecord]:
    try:
        docs = list(DocBin(store_user_data=True).from_disk(path).get_docs(Vocab()))
    except (OSError, ValueError, KeyError, TypeError, zlib.error) as error:
        raise InputError(f"{path}: is not a DocBin ({error}). Write it with DocBin.to_disk.") from error
    for doc_number, doc in enumerate(docs, 1):
        location = Location(path, f"doc {doc_number}")
        groups = [doc.spans[name] for name in SPAN_GROUPS if name in doc.spans]
        if opinions := export_opinion_spans(doc):
            yield RawText(location, doc.text, [dict(span) for span in opinions])
        elif groups or doc.has_annotation("ENT_IOB"):
            yield RawText(location, doc.text, list(map(convert_span, next(filter(None, [doc.ents, *groups]), ()))))
        else:
            yield SkippedText(location, "have neither doc.ents nor a span group named sc or opinions")


def convert_span(span: Span) -> RawSpan:
    # Extension values are read from user_data, where spaCy stores them, so that they need not be registered.
    span_key = (span.start_char, span.end_char, span.label, span.kb_id, span.id)
    user_data: dict[Any, Any] = span.doc.user_data
    extensions = {name: user_data.get(("._.", name, *span_key)) for name in ("polarity", "category", "implicit")}
    return {"start": span.start_char, "end": span.end_char, "label": span.label_, **extensions}
