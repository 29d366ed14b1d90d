"""The records of highlights.jsonl and review_tags.csv, with their readers and writers."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from tagscout.storage.csv_files import write_csv
from tagscout.storage.files import write_atomically
from tagscout.storage.parquet import ARROW_TYPES, build_schema
from tagscout.storage.results import iter_csv_rows

POLARITY_BY_SIGN = {1: "positive", -1: "negative"}
REVIEW_TAG_COLUMNS = ("phrase", "polarity", "category", "count", "aspect", "variants")


@dataclass(frozen=True)
class Quote:
    """`text` is the raw review's [start:end], markup included."""

    review_id: str
    start: int
    end: int
    text: str
    polarity: str


ARROW_TYPES[list[Quote]] = pa.list_(pa.struct(build_schema(Quote)))


@dataclass(frozen=True, kw_only=True)
class Highlight:
    phrase: str
    polarity: str
    category: str | None
    score: float
    # Review counts. Each review has one polarity.
    count: int
    positive: int
    negative: int
    # The aspect in `phrase`, or None if it is implicit.
    aspect: str | None
    quotes: list[Quote]

    def to_review_tag(self) -> ReviewTag:
        return ReviewTag(
            phrase=self.phrase, polarity=self.polarity, category=self.category, count=self.count, aspect=self.aspect
        )


@dataclass(frozen=True, kw_only=True)
class ReviewTag:
    phrase: str
    polarity: str
    category: str | None
    count: int
    aspect: str | None
    # The synonymous phrases that were merged into `phrase`.
    variants: tuple[str, ...] = ()


def write_highlights(path: Path, products: Iterable[tuple[str, list[Highlight]]]) -> None:
    with write_atomically(path) as temporary_path, temporary_path.open("w", encoding="utf-8", newline="\n") as file:
        for product_id, highlights in products:
            line = json.dumps({"product_id": product_id, "highlights": highlights}, ensure_ascii=False, default=vars)
            # Many line readers also split at these characters.
            file.write(line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085") + "\n")


def parse_highlights(line: bytes) -> list[Highlight]:
    return [
        Highlight(**row | {"quotes": [Quote(**quote) for quote in row["quotes"]]})
        for row in json.loads(line)["highlights"]
    ]


def write_review_tags(path: Path, tags: Iterable[ReviewTag]) -> None:
    rows = ([tag.phrase, tag.polarity, tag.category, tag.count, tag.aspect, "|".join(tag.variants)] for tag in tags)
    write_csv(path, REVIEW_TAG_COLUMNS, rows)


def read_review_tags(path: Path) -> list[ReviewTag]:
    return [
        ReviewTag(
            phrase=row["phrase"],
            polarity=row["polarity"],
            category=row["category"] or None,
            count=int(row["count"]),
            aspect=row["aspect"] or None,
            variants=tuple(filter(None, row["variants"].split("|"))),
        )
        for row in iter_csv_rows(path, *REVIEW_TAG_COLUMNS)
    ]
