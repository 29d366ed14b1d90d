"""Gold in CoNLL format: one token per line, with its tag in the last column."""

import io
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

lazy from spacy.tokens import Doc
lazy from spacy.training.converters import conll_ner_to_docs

from tagscout.errors import Diagnostics, Location
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.gold.docbin import convert_span
from tagscout.inputs.gold.iob import TAG, is_iob, parse_iob
from tagscout.inputs.gold.spans import RawText
from tagscout.inputs.text_files import read_text

CONLL_LINE = re.compile(rf"\s*(\S+)\s(?:.*\s)?({TAG})\s*")
DOCUMENT_START = "-DOCSTART-"
# The only variant that spaCy's converter recognizes.
SPACY_DOCUMENT_START = "-DOCSTART- -X- O O\n"


def read_conll_or_iob(directory: InputDirectory, path: Path) -> Iterator[RawText]:
    """Yield each sentence with its tokens joined by spaces. Both formats occur under the same extensions."""
    lines = dict(enumerate(map(str.strip, io.StringIO(read_text(path, directory.lang), newline=None)), 1))
    for number, doc in (parse_iob if is_iob(lines) else _parse_conll)(path, lines, directory.diagnostics):
        yield RawText(Location(path, f"line {number}"), doc.text.rstrip(), list(map(convert_span, doc.ents)))


def _parse_conll(path: Path, lines: dict[int, str], diagnostics: Diagnostics) -> Iterator[tuple[int, Doc]]:
    # spaCy's converter reports no line number, and accepts any last column as a tag, so each line is validated first.
    sentences: dict[int, list[str]] = {}
    for is_gap, block in groupby(lines.items(), key=lambda item: not item[1] or item[1].startswith(DOCUMENT_START)):
        rows = [] if is_gap else list(block)
        for number, line in rows:
            if match := CONLL_LINE.fullmatch(line):
                sentences.setdefault(rows[0][0], []).append(f"{match[1]} {re.sub('^E-', 'L-', match[2])}\n")
            elif not line.startswith("#"):
                message = "is not CoNLL. Write one token per line, with its tag (O, B-GPE, I-GPE) in the last column."
                diagnostics.add_error(Location(path, f"line {number}"), message)
    if sentences:
        text = "".join(SPACY_DOCUMENT_START + "".join(rows) for rows in sentences.values())
        yield from zip(sentences, conll_ner_to_docs(text, n_sents=0, no_print=True), strict=True)
