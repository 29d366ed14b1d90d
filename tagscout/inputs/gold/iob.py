"""Gold in spaCy's IOB format: one sentence per line, with tokens such as London|B-GPE."""

import re
from collections.abc import Iterator
from pathlib import Path

lazy from spacy.tokens import Doc
lazy from spacy.training.converters import iob_to_docs

from tagscout.errors import Diagnostics, Location

TAG = r"(?:O|[BILUES]-[^\s|]+)"
IOB_TOKEN = re.compile(rf"[^\s|]+\|(?:[^\s|]+\|)?{TAG}")


def is_iob(lines: dict[int, str]) -> bool:
    """Return whether the first non-empty value of `lines` consists of IOB tokens."""
    tokens = next(filter(None, lines.values()), "").split()
    return bool(tokens) and all(map(IOB_TOKEN.fullmatch, tokens))


def parse_iob(path: Path, lines: dict[int, str], diagnostics: Diagnostics) -> Iterator[tuple[int, Doc]]:
    """Yield the line number and Doc of each valid sentence in `lines`, which are by line number."""
    sentences = {}
    for number, line in lines.items():
        tokens = line.split()
        if not all(map(IOB_TOKEN.fullmatch, tokens)) or len({token.count("|") for token in tokens}) > 1:
            message = "is not IOB. Write each token like London|B-GPE or is|O."
            diagnostics.add_error(Location(path, f"line {number}"), message)
        elif tokens:
            sentences[number] = re.sub(r"\|E-(?=[^\s|]+(\s|$))", "|L-", line)
    if sentences:
        yield from zip(sentences, iob_to_docs("\n".join(sentences.values()), n_sents=1, no_print=True), strict=True)
