"""Aggregates mentions by phrase, in memory proportional to the number of phrases and not to the amount of text."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from tagscout.discover.example_sentences import extract_sentence
from tagscout.records import Mention
from tagscout.storage.parquet import read_texts

MAX_EXAMPLES = 4


@dataclass
class PhraseStatistics:
    mention_count: int = 0
    # Each product, review and text counts once.
    document_count: int = 0
    confidence_sum: float = 0.0
    variants: Counter[str] = field(default_factory=Counter)
    top_mentions: list[Mention] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)

    @property
    def confidence(self) -> float:
        return self.confidence_sum / self.document_count


def aggregate_mentions(mentions: Iterable[Mention], table_directory: Path, lang: str) -> dict[str, PhraseStatistics]:
    """Return the statistics of each phrase, with example sentences from the texts in `table_directory`.

    `mentions` must be grouped by document, as they are in mentions.parquet.
    """
    statistics_by_phrase: dict[str, PhraseStatistics] = defaultdict(PhraseStatistics)
    for _, document_mentions in groupby(mentions, key=lambda mention: (mention.source, mention.doc_id)):
        best_mentions: dict[str, Mention] = {}
        for mention in document_mentions:
            statistics_by_phrase[mention.phrase].mention_count += 1
            statistics_by_phrase[mention.phrase].variants[mention.text] += 1
            best_mentions[mention.phrase] = max(best_mentions.get(mention.phrase, mention), mention, key=_score_example)
        for phrase, mention in best_mentions.items():
            statistics = statistics_by_phrase[phrase]
            statistics.document_count += 1
            statistics.confidence_sum += mention.score
            statistics.top_mentions = heapq.nlargest(MAX_EXAMPLES, [*statistics.top_mentions, mention], _score_example)
    _add_examples(statistics_by_phrase.values(), table_directory, lang)
    return dict(statistics_by_phrase)


def _score_example(mention: Mention) -> tuple[bool, float]:
    return mention.field != "title", mention.score


def _add_examples(all_statistics: Collection[PhraseStatistics], table_directory: Path, lang: str) -> None:
    mentions_by_text: dict[tuple[str, str, str], list[Mention]] = defaultdict(list)
    for statistics in all_statistics:
        for mention in statistics.top_mentions:
            mentions_by_text[mention.source, mention.doc_id, mention.field].append(mention)
    sentences = {
        mention: extract_sentence(text.text, mention.start, mention.end, lang)
        for source, text in read_texts(table_directory)
        for mention in mentions_by_text.get((source, text.doc_id, text.field), ())
    }
    for statistics in all_statistics:
        statistics.examples = list(dict.fromkeys(filter(None, map(sentences.get, statistics.top_mentions))))
