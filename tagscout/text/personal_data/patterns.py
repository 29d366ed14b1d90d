"""The cue words of all bundled languages, as regular expressions."""

from functools import cache

from tagscout.resources import PERSONAL_DATA, load_by_language

type Span = tuple[int, int]


@cache
def load_cues(kind: str) -> tuple[str, ...]:
    """Return the entries under the key `kind` of all cue files."""
    return tuple(cue for cues in load_by_language(PERSONAL_DATA, kind).values() for cue in cues)


def build_cue_pattern(kind: str) -> str:
    """Return a case-insensitive pattern that matches any whole cue of `kind`."""
    # Not \b, so that a cue is found in `db_password` and `pin1234`.
    return rf"(?<![^\W\d_])(?i:{'|'.join(load_cues(kind))})(?![^\W\d_])"
