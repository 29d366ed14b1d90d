"""These tests use the pretrained sentence encoder, because random embeddings have no semantic similarity."""

import pytest

from tagscout import Curator
from tagscout.discover.phrase_statistics import PhraseStatistics
from tagscout.discover.ranking import rank_candidates

FILES = {
    "catalog.csv": """id,tag,aliases,group
        1,cave tour,,tours
        2,museums,,culture
        3,wine tasting,vino flight,food
        4,cooking class,,food
        5,kayacking,,outdoors
        6,botanical garden,,outdoors""",
    "decisions.csv": "phrase,decision\nselfie spott,reject\nzorbing,accept",
    "blocklist.txt": "# Not on our site\nCasino\n",
    "irrelevant.txt": "gift voucher\n",
}


@pytest.fixture
def curator(write_inputs):
    return Curator.from_assets(write_inputs(FILES))


@pytest.mark.parametrize(
    ("phrase", "expected_status", "expected_tag"),
    [
        ("Museum", "known", "museums"),
        ("vino flights", "known", "wine tasting"),
        ("zorbing", "known", "zorbing"),
        ("cavern tour", "alias", "cave tour"),
        ("cooking lessons", "alias", "cooking class"),
        ("tasting of wines", "alias", "wine tasting"),
        ("beer tasting", "new", "wine tasting"),
        ("toy museum", "new", "museums"),
        ("tulips", "new", "botanical garden"),
        ("musuem", "misspelled", "museums"),
        ("Weinprobe", "wrong_language", "wine tasting"),
    ],
)
def test_judge_returns_status_and_tag(curator, phrase, expected_status, expected_tag):
    [verdict] = curator.judge([phrase])
    assert (verdict.phrase, verdict.status, verdict.tag) == (phrase, expected_status, expected_tag)


def test_from_assets_applies_vague_terms_and_synonyms(curator, write_inputs):
    phrases = ["pottery", "cooking session"]
    assert [verdict.status for verdict in curator.judge(phrases)] == ["new", "new"]
    extended = Curator.from_assets(write_inputs(FILES | {"vague.txt": "pottery", "synonyms.txt": "lesson|session"}))
    assert [verdict.status for verdict in extended.judge(phrases)] == ["irrelevant", "alias"]


def test_judge_filters_listed_terms_but_not_similar_phrases(curator):
    expected = {
        "strip clubs": "blocked",
        "casinos night": "blocked",
        "Sussex walks": "new",
        "free parking": "irrelevant",
        "Gift Vouchers": "irrelevant",
        "experience": "irrelevant",
        "falconry experience": "new",
        "selfie spotts": "rejected",
        "tapas": "new",
        "padel": "new",
        "glassblowing class": "new",
        "sea kayacking": "new",
        "": "irrelevant",
    }
    verdicts = curator.judge(expected)
    assert {verdict.phrase: verdict.status for verdict in verdicts} == expected
    assert all(verdict.reason and verdict.tag for verdict in verdicts)


def test_judge_returns_correction_tag_id_and_group_for_typo(curator):
    [verdict] = curator.judge(["Wine tastng"])
    assert (verdict.correction, verdict.tag_id, verdict.group) == ("Wine tasting", "3", "food")


def test_judge_distinguishes_loanword_from_foreign_phrase_by_examples(curator):
    examples = {
        "pétanque": ["Join the locals for a game of pétanque in the shade of the square."],
        "playa": ["Pasamos todo el día en la playa con los niños y comimos muy bien."],
    }
    assert [verdict.status for verdict in curator.judge(examples, examples)] == ["new", "wrong_language"]


def test_judge_does_not_alias_hyponym_compound(write_inputs):
    curator = Curator.from_assets(write_inputs({"catalog.csv": "tag\nMuseum\nBootsfahrt"}, "de"))
    assert [verdict.status for verdict in curator.judge(["Heimatmuseum", "Bootstour"])] == ["new", "alias"]


def test_judge_does_not_block_words_that_concatenate_to_blocked_term(write_inputs):
    [verdict] = Curator.from_assets(write_inputs({}, "fr")).judge(["sortie en mer de nuit"])
    assert (verdict.status, verdict.tag) == ("new", None)


def test_rank_candidates_sorts_by_status_and_score_with_adjacent_synonyms(curator):
    counts = {"museum": 90, "bike tour": 9, "tulips": 5, "bicycle tour": 1, "falconry": 2, "doubtful thing": 30}
    statistics = {
        phrase: PhraseStatistics(document_count=count, confidence_sum=0.9 * count) for phrase, count in counts.items()
    }
    statistics["doubtful thing"].confidence_sum = 0.5 * 30
    candidates = rank_candidates(curator.judge(counts), statistics, curator.synonym_detector)
    assert [(candidate.verdict.phrase, candidate.same_as) for candidate in candidates] == [
        ("bike tour", None),
        ("bicycle tour", "bike tour"),
        ("tulips", None),
        ("falconry", None),
        ("doubtful thing", None),
        ("museum", None),
    ]
