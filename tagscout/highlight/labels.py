"""Labels a topic with the phrase that best represents its reviews."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tagscout.highlight.opinion_terms import EMPTY_TERM, OpinionTerm
from tagscout.highlight.phrases import PhraseBuilder
from tagscout.highlight.topics import AspectOpinionCount
from tagscout.highlight.vocabulary import Vocabulary

# A subtype labels its topic if it has more than this fraction of the reviews. Otherwise five pizzas are "pizza".
MIN_SUBTYPE_FRACTION = 0.5
# "comfortable bed" is more informative than "great bed", so a descriptive review counts as this many verdicts.
DESCRIPTIVE_WEIGHT = 4
# In a topic with more reviews than this, a description from one review is unrepresentative and has the lower weight.
MAX_SMALL_TOPIC_REVIEWS = 3
SINGLETON_WEIGHT = 0.9


@dataclass(frozen=True, slots=True)
class TopicLabel:
    phrase: str
    aspect: str | None
    category: str | None
    term: OpinionTerm
    # The opinion that `phrase` was built from. Quotes that match it rank first.
    source: AspectOpinionCount
    # Whether the aspect is the whole product, or is implicit.
    is_generic: bool


class TopicLabeler:
    def __init__(self, vocabulary: Vocabulary, phrase_builder: PhraseBuilder) -> None:
        self.aspects, self.terms, self.is_blocked = vocabulary.aspects, vocabulary.terms, vocabulary.is_blocked
        self.build_phrase = phrase_builder.build_phrase
        # A model that was trained on gold without opinion terms predicts none.
        self.has_terms = any(term.words for term in self.terms)

    def label_topic(self, opinions: Sequence[AspectOpinionCount]) -> TopicLabel | None:
        """Return the label of the topic that has `opinions`, or None if they give no displayable phrase."""
        subtype = self._find_majority_subtype(opinions)
        if not (source := self._select_source(opinions, subtype)):
            return None
        aspect, term = self.aspects[source.aspect_id], self.terms[source.term_id]
        if self.has_terms and not term.words and sum(opinion.review_count for opinion in opinions) == 1:
            return None  # A single mention without an opinion term is uninformative.
        synonymous = [opinion for opinion in opinions if self.terms[opinion.term_id].synonym_id == term.synonym_id]
        words = tuple(aspect.head.split()) if aspect.topic and subtype is None else aspect.words
        if not self.build_phrase(words, term.words).is_fluent:
            # Shorten "coffee: loved" to "coffee", and "place: well kept" to "well kept": they lose no information.
            words, term = words if aspect.topic else (), term if term.is_descriptive else EMPTY_TERM
        phrase, category = self.build_phrase(words, term.words), find_most_common_category(synonymous)
        if self.is_blocked(phrase.text):
            return None
        return TopicLabel(phrase.text, phrase.aspect or None, category, term, source, is_generic=not aspect.topic)

    def _find_majority_subtype(self, opinions: Sequence[AspectOpinionCount]) -> str | None:
        """Return the aspect synonym id that has more than MIN_SUBTYPE_FRACTION of the reviews, if any."""
        counts = Counter[str]()
        for opinion in opinions:
            if (aspect := self.aspects[opinion.aspect_id]).topic:
                counts[aspect.synonym_id] += opinion.review_count
        threshold = MIN_SUBTYPE_FRACTION * counts.total()
        return next((synonym_id for synonym_id, count in counts.items() if count > threshold), None)

    def _select_source(self, opinions: Sequence[AspectOpinionCount], subtype: str | None) -> AspectOpinionCount | None:
        """Return the opinion about `subtype` whose term has the most weighted support. Fluency breaks ties."""
        synonym_counts, key_counts = Counter[str](), Counter[str]()
        candidates, staff_candidates = [], []
        for opinion in opinions:
            aspect, term = self.aspects[opinion.aspect_id], self.terms[opinion.term_id]
            if aspect.topic and subtype not in (None, aspect.synonym_id):
                continue
            synonym_counts[term.synonym_id] += opinion.review_count
            key_counts[term.key] += opinion.review_count
            if aspect.topic or term.topic:
                candidates.append(opinion)
                if aspect.is_person and aspect.words:
                    staff_candidates.append(opinion)
        # If some reviews name the staff role, prefer "helpful host" to "helpful".
        candidates = staff_candidates or candidates
        is_small_topic = synonym_counts.total() <= MAX_SMALL_TOPIC_REVIEWS

        def compute_support(opinion: AspectOpinionCount) -> float:
            term = self.terms[opinion.term_id]
            count = synonym_counts[term.synonym_id] if term.words else 0
            weight = DESCRIPTIVE_WEIGHT if count > 1 or is_small_topic else SINGLETON_WEIGHT
            return count * weight if term.is_descriptive else count

        def compute_fluency(opinion: AspectOpinionCount) -> tuple[bool, int, bool, bool]:
            aspect, term = self.aspects[opinion.aspect_id], self.terms[opinion.term_id]
            is_fluent = self.build_phrase(aspect.words, term.words).is_fluent
            return is_fluent, key_counts[term.key], bool(aspect.topic), len(aspect.words) == 1

        # Building phrases is slow, so only the ties are compared by fluency.
        max_support = max(map(compute_support, candidates), default=0)
        ties = (opinion for opinion in candidates if compute_support(opinion) == max_support)
        return max(ties, key=compute_fluency, default=None)


def find_most_common_category(opinions: Sequence[AspectOpinionCount]) -> str | None:
    counts = Counter[str]()
    for opinion in opinions:
        if opinion.category:
            counts[opinion.category] += opinion.review_count
    return max(counts, key=counts.__getitem__, default=None)
