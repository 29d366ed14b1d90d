"""Splitting of closed compounds, such as "Salamipizza", into a modifier and a head, which is the last part."""

from collections.abc import Callable, Iterable

from tagscout.resources import LANGUAGE, load_by_language

# These languages write "wine tasting" as one word.
COMPOUNDING_LANGUAGES = load_by_language(LANGUAGE, "forms_compounds")
# In letters. Short words often occur in a longer one by chance, as "Eis" does in "Ausweis", so a split that no other
# evidence confirms needs the strict length.
MIN_PART_LENGTH = 3
STRICT_MIN_PART_LENGTH = 4


def split_compound(word: str, min_part_length: int = STRICT_MIN_PART_LENGTH) -> list[tuple[str, str]]:
    """Return each (modifier, head) of `word` with parts of at least `min_part_length` letters, longest head first."""
    return [(word[:offset], word[offset:]) for offset in range(min_part_length, len(word) - min_part_length + 1)]


def find_head(word: str, is_head: Callable[[str], bool], min_part_length: int = STRICT_MIN_PART_LENGTH) -> str | None:
    """Return the longest head of `word` that satisfies `is_head`, if any. It is never the whole of `word`."""
    return next((head for _, head in split_compound(word, min_part_length) if is_head(head)), None)


def can_form_compound(parts: Iterable[str]) -> bool:
    """Return whether `parts` may match their concatenation: "zip line" and "zipline", but not "are a" and "area"."""
    return all(len(part) >= MIN_PART_LENGTH for part in parts if part)
