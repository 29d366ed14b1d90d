"""Writes candidates.csv and the updated catalog.csv."""

from collections.abc import Iterable
from pathlib import Path

from tagscout.discover.ranking import Candidate
from tagscout.records import Tag
from tagscout.storage.csv_files import write_csv
from tagscout.text.markup import strip_markup
from tagscout.text.normalization import normalize_text

MAIN_COLUMNS = ("phrase", "status", "tag", "tag_id", "group", "score", "count", "variants", "example", "reason")
CANDIDATE_COLUMNS = (*MAIN_COLUMNS, "correction", "same_as")
MAX_VARIANTS = 12


def write_candidates(path: Path, candidates: Iterable[Candidate]) -> None:
    write_csv(path, CANDIDATE_COLUMNS, map(_format_row, candidates))


def _format_row(candidate: Candidate) -> list[object]:
    verdict, statistics = candidate.verdict, candidate.statistics
    variants = (normalize_text(strip_markup(text).text) for text, _ in statistics.variants.most_common(MAX_VARIANTS))
    return [
        verdict.phrase,
        verdict.status,
        verdict.tag,
        verdict.tag_id,
        verdict.group,
        candidate.score,
        statistics.mention_count,
        "|".join(dict.fromkeys(variants)),
        next(iter(statistics.examples), ""),
        _format_reason(candidate),
        verdict.correction,
        candidate.same_as,
    ]


def _format_reason(candidate: Candidate) -> str:
    verdict, statistics = candidate.verdict, candidate.statistics
    if verdict.status != "new":
        return verdict.reason
    text_count = "1 text" if statistics.document_count == 1 else f"{statistics.document_count:,} texts"
    synonym_note = f" It means the same as '{candidate.same_as}'." if candidate.same_as else ""
    return f"{verdict.reason} Found in {text_count}, with {statistics.confidence:.0%} confidence.{synonym_note}"


def write_catalog(path: Path, tags: list[Tag]) -> None:
    """Write `tags` to `path` as CSV, including the user's extra columns."""
    extra_columns = list(dict.fromkeys(column for tag in tags for column, _ in tag.other_columns))
    rows = (
        [tag.id, tag.tag, "|".join(tag.aliases), tag.group, *map(dict(tag.other_columns).get, extra_columns)]
        for tag in tags
    )
    write_csv(path, ["id", "tag", "aliases", "group", *extra_columns], rows)
