"""Matches review tags against a partially typed review: those that it contains, and those that complete it."""

from tagscout.highlight.results import ReviewTag
from tagscout.text.lemmas import strip_accents
from tagscout.text.normalization import PhraseNormalizer
from tagscout.text.sentences import split_sentences

# In characters. Only the end of a longer text is read.
MAX_PARTIAL_REVIEW_LENGTH = 5000
# The number of final words that are searched for the prefix of a tag, and for an aspect that has no opinion yet.
CONTEXT_WORD_COUNT = 4
# A shorter prefix would match too many tags.
MIN_PREFIX_LENGTH = 2


def _split_unaccented_words(normalizer: PhraseNormalizer, text: str) -> list[str]:
    # Users often omit accents while typing.
    return list(map(strip_accents, normalizer.split_words(text)))


class IndexedTag:
    """A review tag, normalized for matching."""

    def __init__(self, tag: ReviewTag, normalizer: PhraseNormalizer) -> None:
        self.tag, phrases = tag, (tag.phrase, *tag.variants)
        self.aspect_stems = frozenset(normalizer.stem_words(tag.aspect or ""))
        self.phrase_stems = [frozenset(normalizer.stem_words(phrase)) for phrase in phrases]
        # A line break precedes each phrase and a space each word, so that a substring search can anchor to either.
        lines = [f"\n {' '.join(_split_unaccented_words(normalizer, phrase))} " for phrase in phrases]
        self.search_text, self.variants_offset = "".join(lines), len(lines[0])


class PartialReview:
    def __init__(self, text: str, normalizer: PhraseNormalizer, negations: frozenset[str]) -> None:
        # A semicolon also separates statements about different aspects.
        sentences = split_sentences(text[-MAX_PARTIAL_REVIEW_LENGTH:].replace(";", "\n"))
        self.sentence_stems = [frozenset(normalizer.stem_words(sentence)) for sentence in sentences]
        self.stems = frozenset[str]().union(*self.sentence_stems)
        clause = sentences[-1].rpartition(",")[2]
        words = _split_unaccented_words(normalizer, clause)[-CONTEXT_WORD_COUNT:]
        self.context_stems = frozenset(normalizer.stem_words(clause)[-CONTEXT_WORD_COUNT:])
        self.is_negated = not negations.isdisjoint(words)
        # The suffixes of the clause, longest first. A trailing space marks the last word as complete.
        suffixes, end = (" ".join(words[start:]) for start in range(len(words))), "" if clause[-1:].isalnum() else " "
        self.queries = [f" {text}{end}" for text in suffixes if len(text) >= MIN_PREFIX_LENGTH or not text.isascii()]

    def contains_tag(self, entry: IndexedTag) -> bool:
        """Return whether one sentence has all the stems of the phrase of `entry`, or of one of its variants."""
        candidates = (stems for stems in entry.phrase_stems if stems <= self.stems)
        return any(stems <= sentence for stems in candidates for sentence in self.sentence_stems)

    def score_completion(self, entry: IndexedTag) -> int:
        """Return how well `entry` completes the last words. Higher is better, and 0 is no match."""
        if self.is_negated and entry.tag.polarity == "positive":
            return 0
        has_aspect = bool(entry.aspect_stems) and entry.aspect_stems <= self.context_stems
        for query in self.queries:
            # Complete words match only at the start of a phrase.
            if (offset := entry.search_text.find(f"\n{query}" if query.endswith(" ") else query)) >= 0:
                return 4 * (len(query.split()) + has_aspect) + (offset < entry.variants_offset)
        return int(has_aspect)
