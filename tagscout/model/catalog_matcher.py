"""The component that matches the catalogue's tags and aliases, independently of the model's predictions."""

import json
from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from tagscout.constants import LABEL
from tagscout.model.ents import add_ents
from tagscout.text.japanese import enable_chunked_tokenization
from tagscout.text.matching import PhraseMatcher

MATCHER_NAME = "catalog"


class CatalogMatcher:
    def __init__(self, lang: str, label: str) -> None:
        self.lang, self.label = lang, label
        self.names: list[str] = []
        self.matcher: PhraseMatcher | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return (self.label,)

    def set_names(self, names: Iterable[str]) -> None:
        self.names, self.matcher = list(names), None

    def __call__(self, doc: Doc) -> Doc:
        self.matcher = self.matcher or PhraseMatcher(self.lang, self.names)
        if matches := [(Span(doc, start, end, self.label), 1.0) for start, end in self.matcher.find_matches(doc)]:
            add_ents(doc, matches)
        return doc

    def __getstate__(self) -> dict[str, object]:
        # The phrase matcher's caches cannot be pickled. It is rebuilt on first use.
        return self.__dict__ | {"matcher": None}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return json.dumps(self.names, ensure_ascii=False, indent=0).encode("utf-8")

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> CatalogMatcher:
        self.set_names(json.loads(bytes_data))
        return self

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        path.mkdir(exist_ok=True)
        (path / "names.json").write_bytes(self.to_bytes())

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> CatalogMatcher:
        return self.from_bytes((path / "names.json").read_bytes())


# spaCy evaluates the annotations at registration, so the factory must follow its class.
@Language.factory("tagscout_matcher", assigns=["doc.ents", "doc.spans"], default_config={"label": LABEL})
def make_matcher(nlp: Language, name: str, label: str) -> CatalogMatcher:
    # In a `classic` pipeline, this is the only Tagscout component.
    enable_chunked_tokenization(nlp)
    return CatalogMatcher(str(nlp.lang), label)
