"""Reads the starter set's training texts, which each language replays so that it does not forget them."""

import heapq
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from tagscout.datasets.docbins import get_text_key
from tagscout.model.corpus import read_docs
from tagscout.paths import STARTER_CORPUS

# Holds one DocBin per spaCy language code, sorted by text key.
LANGUAGES_DIRECTORY = "languages"


def find_starter_files(task: str) -> dict[str, Path]:
    """Return the DocBins of `task` by spaCy language code. There are none if `task` has no starter set."""
    return {path.stem: path for path in sorted((STARTER_CORPUS / task / LANGUAGES_DIRECTORY).glob("*.spacy"))}


def iter_starter_docs(task: str, code: str, vocab: Vocab | None = None) -> Iterator[Doc]:
    path = find_starter_files(task).get(code)
    return read_docs(path, vocab) if path else iter(())


def iter_replay_docs(task: str, code: str) -> Iterator[Doc]:
    """Yield the starter Docs of the language `code`, then those of the other languages in a deterministic shuffle."""
    yield from iter_starter_docs(task, code)
    other_codes = [other_code for other_code in find_starter_files(task) if other_code != code]
    yield from heapq.merge(*(iter_starter_docs(task, other_code) for other_code in other_codes), key=get_text_key)
