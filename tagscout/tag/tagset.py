"""A language's tags, indexed by id, name and normalized key."""

from collections.abc import Iterable

from tagscout.records import Tag
from tagscout.text.normalization import get_normalizer
from tagscout.text.phrase_index import PhraseIndex


class TagSet:
    def __init__(self, lang: str, catalog: Iterable[Tag]) -> None:
        self.tags: list[Tag] = []
        self._phrases = PhraseIndex(get_normalizer(lang), ())
        self._by_id: dict[str, int] = {}
        self._by_name: dict[str, int] = {}
        self._by_phrase: dict[str, int] = {}
        for tag in catalog:
            if tag.tag.casefold() not in self._by_name:
                self._append_tag(tag)
        # Aliases are indexed last, so that one tag's alias never shadows another's name.
        for index, tag in enumerate(self.tags):
            self._index_names(index, tag.aliases)

    def find_index(self, name: str) -> int | None:
        """Return the index of the tag that has `name` as its name or alias, ignoring case and inflection."""
        return self._by_name.get(name.casefold(), self._by_phrase.get(self._phrases.find_exact(name) or ""))

    def find_contained_tags(self, phrase: str) -> set[int]:
        """Return the indices of the leftmost-longest tags in `phrase`.

        A predicted span such as "private wine tasting" replaces the catalogue match "wine tasting" inside it.
        """
        if (index := self.find_index(phrase)) is not None:
            return {index}
        words, indices, previous_end = phrase.split(), set(), 0
        for start, end, _ in sorted(self._phrases.iter_matches(words), key=lambda match: (match[0], -match[1])):
            if start >= previous_end:
                indices.add(self.find_index(" ".join(words[start:end])))
                previous_end = end
        return {index for index in indices if index is not None}

    def add_tag(self, name: str) -> int:
        """Return the index of the tag `name`, which is appended if it is missing."""
        index = self.find_index(name)
        return self._append_tag(Tag(name)) if index is None else index

    def add_foreign_tag(self, name: str, tag_id: str) -> int:
        """Like `add_tag`, for another language's tag. It matches by `tag_id` or `name`, but not by inflection."""
        index = self._by_id.get(tag_id, self._by_name.get(name.casefold()))
        return self._append_tag(Tag(name, tag_id)) if index is None else index

    def _append_tag(self, tag: Tag) -> int:
        index = len(self.tags)
        self.tags.append(Tag(tag.tag, tag.id, tag.aliases))
        self._by_name[tag.tag.casefold()] = index
        if tag.id:
            self._by_id.setdefault(tag.id, index)
        self._index_names(index, [tag.tag])
        return index

    def _index_names(self, index: int, names: list[str]) -> None:
        for name in names:
            self._phrases.add_phrase(name)
            self._by_phrase.setdefault(name, index)
