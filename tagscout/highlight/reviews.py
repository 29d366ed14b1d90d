"""Serves highlights and review tags from memory, without a model."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from pathlib import Path

from tagscout.errors import InputError
from tagscout.highlight.partial_review import IndexedTag, PartialReview
from tagscout.highlight.results import Highlight, ReviewTag, parse_highlights, read_review_tags
from tagscout.paths import Paths
from tagscout.resources import Resources
from tagscout.resources.schemas import Lexicon
from tagscout.text.languages import get_spacy_code
from tagscout.text.lemmas import strip_accents
from tagscout.text.normalization import get_normalizer

# At least one in this many suggestions is negative, so that the suggestions do not bias reviewers towards praise.
NEGATIVE_TAG_INTERVAL = 4


class ReviewGuide:
    def __init__(self, lang: str, lines: Iterable[bytes], tags: Sequence[ReviewTag], lexicon: Lexicon) -> None:
        self._normalizer, self.tags = get_normalizer(lang), list(tags)
        self._negations = frozenset(map(strip_accents, lexicon.negations))
        # Lines are parsed on demand, which needs a fraction of the memory.
        self._lines = {json.loads(line)["product_id"]: line for line in lines}
        self._tags_by_phrase = {phrase: tag for tag in reversed(tags) for phrase in (*tag.variants, tag.phrase)}
        self._tags_by_aspect: dict[str, list[ReviewTag]] = defaultdict(list)
        for tag in tags:
            self._tags_by_aspect[self._normalizer.compute_key(tag.aspect or "")].append(tag)
        self._entries = {tag: IndexedTag(tag, self._normalizer) for tag in tags}

    @classmethod
    def load(cls, lang: str, project: str | Path = ".") -> ReviewGuide:
        """Load the outputs of the `highlight` step for `lang` from the directory `project`."""
        highlights_path, tags_path = Path(project, Paths(lang).highlights), Path(project, Paths(lang).review_tags)
        for path in (highlights_path, tags_path):
            if not path.exists():
                raise InputError(f"{path} does not exist. Run `spacy project run all` to create it from reviews.csv.")
        resources = Resources.from_tables(get_spacy_code(lang), Path(project, Paths(lang).tables))
        with highlights_path.open("rb") as lines:
            return cls(lang, lines, read_review_tags(tags_path), Lexicon.from_resources(resources))

    def highlights(self, product_id: str, prefer: Sequence[str] = ()) -> list[Highlight]:
        """Return the highlights of `product_id` by descending score, or an empty list if it is unknown.

        The categories in `prefer` come first, in the given order.
        """
        line = self._lines.get(str(product_id))
        categories = [category.casefold() for category in ([prefer] if isinstance(prefer, str) else prefer)]

        def get_rank(highlight: Highlight) -> int:
            category = (highlight.category or "").casefold()
            return categories.index(category) if category in categories else len(categories)

        return sorted(parse_highlights(line), key=get_rank) if line else []

    def suggest(self, product_id: str | None = None, text: str = "", most: int = 8) -> list[ReviewTag]:
        """Return up to `most` tags that are not in `text`: its completions, those of `product_id`, then common ones."""
        review = PartialReview(text, self._normalizer, self._negations)
        tags = dict.fromkeys([*self._list_product_tags(product_id), *self.tags])
        entries = (self._entries.get(tag) or IndexedTag(tag, self._normalizer) for tag in tags)
        scores: dict[ReviewTag, int] = {}
        # One tag per aspect and polarity, and none for an aspect that `text` already mentions.
        fallback_tags: dict[tuple[frozenset[str], str], ReviewTag] = {}
        for entry in filterfalse(review.contains_tag, entries):
            if score := review.score_completion(entry):
                scores[entry.tag] = score
            elif not (entry.aspect_stems and review.stems.issuperset(entry.aspect_stems)):
                fallback_tags.setdefault((entry.aspect_stems or entry.phrase_stems[0], entry.tag.polarity), entry.tag)
        completions = sorted(scores, key=lambda tag: -scores[tag])
        return [*completions, *_promote_negative_tags(list(fallback_tags.values()))][: max(most, 0)]

    def _list_product_tags(self, product_id: str | None) -> list[ReviewTag]:
        """Return the highlights of `product_id` as tags, followed by all the tags that share their aspects."""
        highlight_tags, related_tags = [], []
        for highlight in self.highlights(product_id) if product_id is not None else []:
            if tag := self._tags_by_phrase.get(highlight.phrase):
                highlight_tags.append(tag)
            elif highlight.phrase != highlight.aspect:
                highlight_tags.append(highlight.to_review_tag())
            related_tags += self._tags_by_aspect.get(self._normalizer.compute_key(highlight.aspect or ""), [])
        return highlight_tags + sorted(related_tags, key=lambda tag: -tag.count)


def _promote_negative_tags(tags: list[ReviewTag]) -> list[ReviewTag]:
    """Return `tags` with the negative ones moved forward to one per NEGATIVE_TAG_INTERVAL."""
    negative_tags = [tag for tag in tags if tag.polarity == "negative"]
    ranks = {tag: rank for rank, tag in enumerate(tags)}
    ranks |= {tag: min(ranks[tag], NEGATIVE_TAG_INTERVAL * count - 1) for count, tag in enumerate(negative_tags, 1)}
    return sorted(tags, key=lambda tag: (ranks[tag], tag.polarity != "negative"))
