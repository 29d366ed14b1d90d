"""Ranks phrases for review by a curator, and clusters the new phrases that are synonyms."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tagscout.discover.curator import Verdict
from tagscout.discover.phrase_statistics import PhraseStatistics
from tagscout.discover.synonyms import MIN_RELATED_SIMILARITY, SynonymDetector
from tagscout.inference.clustering import assign_representatives, iter_earlier_neighbors

STATUS_ORDER = ("new", "alias", "misspelled", "known", "wrong_language", "irrelevant", "blocked", "rejected")
# The number of most similar phrases that are tested as the representative of a phrase.
MAX_REPRESENTATIVE_CANDIDATES = 3
# A confident phrase from five texts should outrank an uncertain one from fifty.
CONFIDENCE_EXPONENT = 3
# A less confident phrase joins no cluster, where it would inherit the high score of the representative.
MIN_CLUSTER_CONFIDENCE = 0.75


@dataclass(frozen=True, kw_only=True)
class Candidate:
    verdict: Verdict
    statistics: PhraseStatistics
    score: float
    # The cluster representative: a higher-scoring new phrase of which this one is a synonym.
    same_as: str | None


def rank_candidates(
    verdicts: Sequence[Verdict], statistics: Mapping[str, PhraseStatistics], detector: SynonymDetector
) -> list[Candidate]:
    """Return one candidate per verdict, sorted by status and descending score. A cluster's members are adjacent."""
    scores = {phrase: _compute_score(entry.confidence, entry.document_count) for phrase, entry in statistics.items()}
    new_phrases = [verdict.phrase for verdict in verdicts if verdict.status == "new"]
    confident_phrases = [phrase for phrase in new_phrases if statistics[phrase].confidence >= MIN_CLUSTER_CONFIDENCE]
    representatives = _cluster_phrases(
        sorted(confident_phrases, key=lambda phrase: (-scores[phrase], phrase)), detector
    )
    document_counts: Counter[str] = Counter()
    for phrase, entry in statistics.items():
        document_counts[representatives.get(phrase, phrase)] += entry.document_count

    def create_candidate(verdict: Verdict) -> Candidate:
        same_as = representatives.get(verdict.phrase)
        representative = same_as or verdict.phrase
        score = round(_compute_score(statistics[representative].confidence, document_counts[representative]), 3)
        return Candidate(verdict=verdict, statistics=statistics[verdict.phrase], score=score, same_as=same_as)

    def get_sort_key(candidate: Candidate) -> tuple[int, float, str, float, str]:
        phrase, status = candidate.verdict.phrase, candidate.verdict.status
        return STATUS_ORDER.index(status), -candidate.score, candidate.same_as or phrase, -scores[phrase], phrase

    return sorted(map(create_candidate, verdicts), key=get_sort_key)


def _compute_score(confidence: float, document_count: int) -> float:
    return float(confidence**CONFIDENCE_EXPONENT * math.log2(1 + document_count))


def _cluster_phrases(phrases: Sequence[str], detector: SynonymDetector) -> dict[str, str]:
    """Return the cluster representative of each of `phrases` that is a synonym of an earlier one."""
    if not phrases:
        return {}
    neighbors = iter_earlier_neighbors(detector.embed_phrases(phrases), MIN_RELATED_SIMILARITY)
    rows = zip(phrases, neighbors, strict=True)
    pairs = [(phrase, phrases[index]) for phrase, indices in rows for index in indices[:MAX_REPRESENTATIVE_CANDIDATES]]
    return assign_representatives(detector.find_synonyms(pairs))
