"""Aligns labelled character offsets with tokens, and reports every span that is changed or dropped."""

import logging
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

from spacy.tokens import Doc, Span

from tagscout.storage.files import write_json

logger = logging.getLogger(__name__)

# In characters. An offset within this distance of a token boundary is snapped to it.
MAX_SNAP_DISTANCE = 2
MAX_LOGGED_FINDINGS = 5
SUMMARIES = {
    "repaired": "spans were snapped to the nearest token boundaries",
    "unusable": "spans could not be aligned, so their tokens are left unlabelled",
    "overlapping": "spans overlap a span that is at least as long, and were dropped",
    "leaked": "texts also occur in dev or test, and were dropped from the earlier split",
}


@dataclass(frozen=True)
class Finding:
    kind: str
    location: str
    detail: str


@dataclass
class AlignmentReport:
    findings: list[Finding] = field(default_factory=list)

    def add_finding(self, kind: str, location: str, detail: str) -> None:
        self.findings.append(Finding(kind, location, detail))

    def save(self, path: Path) -> None:
        """Write all findings to `path` as JSON, and log the first few of each kind."""
        counts = Counter(finding.kind for finding in self.findings)
        write_json(path, {"counts": counts, "findings": [asdict(finding) for finding in self.findings]})
        for kind, count in counts.items():
            logger.info(f"{count} {SUMMARIES[kind]}. All are listed in {path.name}:")
            for finding in [finding for finding in self.findings if finding.kind == kind][:MAX_LOGGED_FINDINGS]:
                logger.info(f"  {finding.location}: {finding.detail}")


def align_span(
    doc: Doc, start: int, end: int, location: str, report: AlignmentReport, unaligned_indices: set[int]
) -> Span | None:
    """Return the span of `doc` at the character offsets `start` and `end`, snapped to token boundaries.

    If there is none, return None and add the tokens that the offsets overlap to `unaligned_indices`.
    """
    span = doc.char_span(start, end) if 0 <= start < end < 2**31 else None
    if span is not None and span.text == span.text.strip():
        return span
    description, span = f"{start}-{end} {doc.text[max(start, 0) : end]!r}", _snap_to_tokens(doc, start, end)
    if span is None:
        report.add_finding("unusable", location, f"{description} splits a token or is outside the text")
        unaligned_indices.update(token.i for token in doc if token.idx < end and start < token.idx + len(token))
    else:
        report.add_finding("repaired", location, f"{description} became {span.text!r}")
    return span


def _snap_to_tokens(doc: Doc, start: int, end: int) -> Span | None:
    text = doc.text[start:end] if start >= 0 else ""
    if not text.strip() or end > len(doc.text) + MAX_SNAP_DISTANCE:
        return None
    start, end = start + len(text) - len(text.lstrip()), start + len(text.rstrip())
    tokens = [token for token in doc.char_span(start, end, alignment_mode="expand") or () if not token.is_space]
    first = _find_nearest_token({token.i: token.idx for token in tokens}, start)
    last = _find_nearest_token({token.i: token.idx + len(token) for token in tokens}, end)
    return Span(doc, first, last + 1) if first is not None and last is not None and first <= last else None


def _find_nearest_token(boundaries: dict[int, int], offset: int) -> int | None:
    """Return the token index in `boundaries` that is nearest to `offset`, or None if it is too far or tied."""
    distances = ((abs(boundary - offset), index) for index, boundary in boundaries.items())
    nearest = sorted(pair for pair in distances if pair[0] <= MAX_SNAP_DISTANCE)
    return nearest[0][1] if len(nearest) == 1 or (nearest and nearest[0][0] < nearest[1][0]) else None
