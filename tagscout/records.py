"""The records that pass between steps."""

import datetime
from dataclasses import dataclass, field
from typing import TypedDict

from tagscout.constants import LABEL


@dataclass(frozen=True, slots=True)
class Text:
    """One cell of a product, review or text, exactly as the user gave it."""

    doc_id: str
    product_id: str | None
    field: str
    text: str
    date: datetime.date | None = None


@dataclass(frozen=True, slots=True)
class Tag:
    tag: str
    id: str = ""
    aliases: list[str] = field(default_factory=list)
    group: str = ""
    other_columns: list[tuple[str, str]] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [self.tag, *self.aliases]


@dataclass(frozen=True, slots=True)
class Term:
    term: str


@dataclass(frozen=True, slots=True)
class TagExample:
    product_id: str
    tag: str


@dataclass(frozen=True, slots=True)
class TagCheck:
    """The curators' majority vote on whether a product has a tag."""

    product_id: str
    tag: str
    is_right: bool


@dataclass(frozen=True, slots=True)
class TagCutoff:
    tag: str
    cutoff: float


class LabelledSpan(TypedDict):
    """A span with character offsets. A field is None where it is not annotated."""

    start: int
    end: int
    label: str
    polarity: str | None
    category: str | None
    opinion: list[int] | None
    # The aspect is implicit, and the offsets are those of the opinion term.
    implicit: bool


def make_span(start: int, end: int, label: str) -> LabelledSpan:
    return LabelledSpan(start=start, end=end, label=label, polarity=None, category=None, opinion=None, implicit=False)


@dataclass(frozen=True, slots=True)
class LabelledText:
    """A text with its spans, and the file and line that it came from."""

    text: str
    spans: list[LabelledSpan]
    split: str
    location: str


@dataclass(frozen=True, slots=True)
class Mention:
    source: str
    doc_id: str
    product_id: str | None
    field: str
    start: int
    end: int
    text: str
    phrase: str
    score: float
    label: str = LABEL


@dataclass(frozen=True, slots=True)
class Opinion:
    """Offsets index the raw review. `aspect` and `opinion` are readable text, without markup."""

    review_id: str
    product_id: str | None
    # For an implicit aspect, these offsets are those of the opinion term, and `aspect` is None.
    start: int
    end: int
    aspect: str | None
    opinion_start: int | None
    opinion_end: int | None
    opinion: str | None
    polarity: str
    category: str | None
    score: float
    # The sentence, or the part of a long one, that contains the aspect and the opinion term.
    quote_start: int
    quote_end: int
