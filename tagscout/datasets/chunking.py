"""Splits a long labelled text into chunks. A batch holds at least one whole text, so this bounds training's memory."""

from collections import deque
from collections.abc import Iterator

from tagscout.records import LabelledSpan, LabelledText
from tagscout.text.sentences import find_chunk_end

MAX_CHUNK_CHARACTERS = 5000


def iter_labelled_chunks(source: LabelledText) -> Iterator[LabelledText]:
    """Yield the chunks of `source`. No boundary falls inside a span, or between an aspect and its opinion."""
    if len(source.text) <= MAX_CHUNK_CHARACTERS:
        yield source
        return
    pending, start = deque(sorted(source.spans, key=_get_extent)), 0
    while start < len(source.text):
        end, spans = find_chunk_end(source.text, start, MAX_CHUNK_CHARACTERS), []
        # The last chunk also gets the spans beyond the end of the text, so that alignment reports them.
        while pending and (_get_extent(pending[0])[0] < end or end >= len(source.text)):
            end = max(end, _get_extent(pending[0])[1])
            spans.append(_shift_span(pending.popleft(), -start))
        yield LabelledText(source.text[start:end], spans, source.split, f"{source.location}, from character {start}")
        start = end


def _get_extent(span: LabelledSpan) -> tuple[int, int]:
    offsets = [span["start"], span["end"], *(span["opinion"] or ())]
    return min(offsets), max(offsets)


def _shift_span(span: LabelledSpan, shift: int) -> LabelledSpan:
    opinion = span["opinion"] and [offset + shift for offset in span["opinion"]]
    return span | {"start": span["start"] + shift, "end": span["end"] + shift, "opinion": opinion}
