"""Synonym detection for phrases. High similarity is not sufficient: "beer tasting" is not "wine tasting".

A false alias hides a new interest, whereas a missed one is still shown with its nearest tag, so precision is favoured
over recall.
"""

from collections.abc import Sequence
from functools import cache, cached_property

from rapidfuzz.distance import OSA

from tagscout.arrays import FloatArray
from tagscout.inference.phrase_embeddings import PhraseEmbedder, Whitening
from tagscout.text.compounds import COMPOUNDING_LANGUAGES, MIN_PART_LENGTH, split_compound
from tagscout.text.frequency import get_zipf, has_frequencies, sample_ordinary_words
from tagscout.text.lemmas import load_dictionary
from tagscout.text.normalization import PhraseNormalizer

# Cosine similarities after whitening. Every pair needs the first. Unless a word list or equal words show that the
# phrases are synonyms, they need the second, and their differing words need the third.
MIN_RELATED_SIMILARITY = 0.5
MIN_PHRASE_SIMILARITY = 0.86
MIN_DIFFERENCE_SIMILARITY = 0.83
# More words on one side usually indicate a hyponym, as in "Romanesque church" and "cathedral".
MIN_UNEQUAL_DIFFERENCE_SIMILARITY = 0.92
# Words of this frequency are articles and prepositions.
MIN_FUNCTION_WORD_ZIPF = 5.9

type PhrasePair = tuple[str, str]


class SynonymDetector:
    def __init__(self, normalizer: PhraseNormalizer, embedder: PhraseEmbedder, synsets: Sequence[str]) -> None:
        """Each of `synsets` has interchangeable words, separated by |."""
        self.normalizer, self.embedder = normalizer, embedder
        self.synsets_by_key = {normalizer.compute_key(word): synset for synset in synsets for word in synset.split("|")}
        self.get_content_words = cache(self._extract_content_words)

    @cached_property
    def whitening(self) -> Whitening:
        # The encoder maps all unknown words to one region, which a sample of ordinary words locates.
        return Whitening(self.embedder.embed(sample_ordinary_words(self.normalizer.code)))

    def embed_phrases(self, phrases: Sequence[str]) -> FloatArray:
        """Return one whitened unit vector for each of `phrases`."""
        return self.whitening(self.embedder.embed(phrases))

    def find_synonyms(self, pairs: Sequence[PhrasePair]) -> dict[PhrasePair, str]:
        """Return those of `pairs` that are synonyms, in order, each with the reason to display."""
        similarities = self._compute_similarities(pairs)
        differences = {
            pair: self._diff_phrases(*pair) for pair in pairs if similarities[pair] >= MIN_RELATED_SIMILARITY
        }
        difference_similarities = self._compute_similarities(
            [difference for pair, difference in differences.items() if similarities[pair] >= MIN_PHRASE_SIMILARITY]
        )
        reasons = {}
        for pair, (left, right) in differences.items():
            is_similar = similarities[pair] >= MIN_PHRASE_SIMILARITY
            if not left and not right:
                reasons[pair] = "it has the same words"
            elif not left or not right:
                continue  # One phrase only adds words to the other, so it is a hyponym.
            elif (synset := self._get_synset(left)) and synset == self._get_synset(right):
                reasons[pair] = f"'{left}' and '{right}' are interchangeable"
            elif is_similar and min(len(left), len(right)) > 5 and OSA.distance(left, right) == 1:
                reasons[pair] = f"'{left}' is another spelling of '{right}'"
            elif is_similar and (similarity := difference_similarities[left, right]) >= _get_min_similarity(
                left, right
            ):
                reasons[pair] = f"'{left}' means much the same as '{right}' (similarity {similarity:.2f})"
        return reasons

    def _get_synset(self, phrase: str) -> str | None:
        return self.synsets_by_key.get(self.normalizer.compute_key(phrase))

    def _compute_similarities(self, pairs: Sequence[PhrasePair]) -> dict[PhrasePair, float]:
        phrases = sorted({phrase for pair in pairs for phrase in pair})
        vectors = dict(zip(phrases, self.embed_phrases(phrases), strict=True)) if pairs else {}
        return {(left, right): float(vectors[left] @ vectors[right]) for left, right in pairs}

    def _extract_content_words(self, phrase: str) -> dict[str, str]:
        """Return the content words of `phrase` by stem, or all its words if it has only function words."""
        code, words = self.normalizer.code, self.normalizer.split_words(phrase)
        content = [word for word in words if not has_frequencies(code) or get_zipf(word, code) < MIN_FUNCTION_WORD_ZIPF]
        return {self.normalizer.stem_word(word): word for word in content or words}

    def _diff_phrases(self, left_phrase: str, right_phrase: str) -> PhrasePair:
        """Return both phrases without the words that they have in common, and without their longest common part."""
        left_words, right_words = self.get_content_words(left_phrase), self.get_content_words(right_phrase)
        left = " ".join(word for stem, word in left_words.items() if stem not in right_words)
        right = " ".join(word for stem, word in right_words.items() if stem not in left_words)
        if self.normalizer.code not in COMPOUNDING_LANGUAGES:
            return left, right
        left_splits, right_splits = self._index_known_parts(left), self._index_known_parts(right)
        common_key = max(sorted(left_splits.keys() & right_splits.keys()), key=len, default=None)
        return (left_splits[common_key], right_splits[common_key]) if common_key else (left, right)

    def _index_known_parts(self, word: str) -> dict[str, str]:
        """Return, by the key of each prefix or suffix of `word` that is in the dictionary, the rest of `word`."""
        halves = split_compound(word, MIN_PART_LENGTH)
        splits = [("", word), *halves, *((suffix, prefix) for prefix, suffix in halves)]
        dictionary = load_dictionary(self.normalizer.code)
        return {self.normalizer.compute_key(part): rest.strip() for rest, part in splits if part in dictionary}


def _get_min_similarity(left: str, right: str) -> float:
    return MIN_DIFFERENCE_SIMILARITY if left.count(" ") == right.count(" ") else MIN_UNEQUAL_DIFFERENCE_SIMILARITY
