from tagscout.discover.example_sentences import extract_sentence


def test_extract_sentence_returns_plain_sentence_around_mention():
    raw = "<p>First one. Try a <b>cave tour</b> &amp; more! Last.</p>"
    assert extract_sentence(raw, raw.index("cave"), raw.index("</b>"), "en") == "Try a cave tour & more!"
