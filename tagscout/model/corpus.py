"""Reads DocBins for `spacy train`, with their stored tokenization, since one file may mix languages."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab


def read_docs(path: str | Path, vocab: Vocab | None = None) -> Iterator[Doc]:
    return iter(DocBin().from_disk(path).get_docs(Vocab() if vocab is None else vocab))


def copy_without_labels(doc: Doc, vocab: Vocab | None = None) -> Doc:
    words, spaces = [token.text for token in doc], [bool(token.whitespace_) for token in doc]
    return Doc(doc.vocab if vocab is None else vocab, words, spaces)


@registry.readers("tagscout.Corpus.v1")
def make_corpus(path: str | None) -> Callable[[Language], Iterable[Example]]:
    def iter_examples(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise ValueError("The corpus path is not set. Pass --paths.train and --paths.dev.")
        return (Example(copy_without_labels(doc), doc) for doc in read_docs(path, nlp.vocab))

    return iter_examples
