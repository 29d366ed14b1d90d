import pytest

from tagscout.text.personal_data.credentials import find_credentials
from tagscout.text.sentences import is_sentence_start, iter_chunks, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        [""],
        ["Rated 4.5 on example.com. ", "Really?!  ", "The bed was "],
        ['He said "wow!" ', "Well… ", "Fine.", ""],
        ["great room\n", "cold food\n \n", "bye"],
        ["很好！？", "再来。", ""],
    ],
)
def test_split_sentences_preserves_text_and_ends_with_unterminated_rest(sentences):
    assert split_sentences("".join(sentences)) == sentences


@pytest.mark.parametrize(
    ("prefix", "expected"), [("", True), ("Nice. ", True), ("Includes: ", True), ("- ", True), ("We saw (", False)]
)
def test_is_sentence_start_detects_forced_capital(prefix, expected):
    assert is_sentence_start(f"{prefix}Caves", len(prefix)) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("aaaaaa\n\nb. c dddd", [(0, "aaaaaa\n\n"), (8, "b. c dddd")]),
        ("aaaaaa. b c dddd", [(0, "aaaaaa. "), (8, "b c dddd")]),
        ("aaaaaaa。bbbbbb", [(0, "aaaaaaa。"), (8, "bbbbbb")]),
        ("a. aaaa bbbbbb", [(0, "a. aaaa "), (8, "bbbbbb")]),
        ("aaaaaaaaaaaab", [(0, "aaaaaaaaaaaa"), (12, "b")]),
        ("", []),
    ],
)
def test_iter_chunks_prefers_paragraph_then_sentence_then_word_boundary(text, expected):
    assert list(iter_chunks(text, 12)) == expected


@pytest.mark.parametrize("credential", ["password:\nhunter22", "password is… hunter22", "password: abc！hunter22"])
def test_find_credentials_reads_past_ambiguous_sentence_end(credential):
    assert list(find_credentials(f"{credential}. Room 204 was fine.", "en")) == [(0, len(credential))]
