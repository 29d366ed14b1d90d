"""Rule-based negation detection: distinguishes "no hiking" from "hiking" by the context of a mention."""

import re

import regex

from tagscout.resources import Resources
from tagscout.resources.schemas import NegationCues, join_patterns
from tagscout.text.markup import strip_markup

# In characters, on each side of a mention.
CONTEXT_WINDOW = 80
WORD = r"[\pL\pN][\pL\pN'’-]*"
WORD_START, WORD_END = r"(?:^|[^\pL\pN'’-])", r"(?:$|[^\pL\pN-])"
IRREGULAR_WHITESPACE = re.compile(r"[^\S\r\n]{2,}|[^\S\r\n ]")
ELISION = re.compile(r"(?<= [dlDL]['’])")


class NegationDetector:
    def __init__(self, resources: Resources) -> None:
        cues = NegationCues.from_resources(resources)
        fillers = rf"(?:(?:{join_patterns(cues.fillers)}) )*"
        item = rf"{WORD}(?: {WORD})?"
        earlier_items = rf"(?:{item}(?:, {item})*,? (?:{join_patterns(cues.conjunctions)}) {fillers})?"
        patterns = (
            rf"{WORD_START}(?:{join_patterns(cues.idioms)})",
            rf"{WORD_START}(?:{join_patterns(cues.before)})[ -]{fillers}{earlier_items}\Z",
            rf"(?:[ :(]+(?:{join_patterns(cues.after)})|-free){WORD_END}",
        )
        self._idiom, self._before, self._after = (regex.compile(pattern, regex.IGNORECASE) for pattern in patterns)

    def is_negated(self, raw: str, start: int, end: int) -> bool:
        """Return whether the mention `raw[start:end]` is negated. `raw` may contain markup."""
        left = _normalize_context(raw[max(0, start - CONTEXT_WINDOW) : start])
        right = _normalize_context(raw[end : end + CONTEXT_WINDOW])
        return bool(self._before.search(self._idiom.sub(". ", left)) or self._after.match(right))


def _normalize_context(raw: str) -> str:
    """Return `raw` as plain text with a space after each elision. Line breaks remain, because they end the scope."""
    return ELISION.sub(" ", IRREGULAR_WHITESPACE.sub(" ", strip_markup(raw).text))
