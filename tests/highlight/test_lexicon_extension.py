from review_builder import list_phrases


def test_lexicon_extension_sets_word_order_and_verdicts_and_keeps_inferred_verdicts(builder):
    builder.add_reviews("De [kamer] was {schoon} +room", "Het [verblijf] was {geweldig} +general", count=4)
    builder.add_reviews("Het [verblijf] was {puik} +general", count=4)
    assert sorted(builder.compute_phrases("nl")) == ["kamer: schoon", "puik"]
    builder.lexicon = {"positive_verdicts": ["puik"], "is_opinion_first": False, "adjective_patterns": ["schoon"]}
    assert builder.compute_phrases("nl") == ["kamer schoon"]


def test_review_guide_uses_negations_of_lexicon_extension(builder):
    builder.add_reviews("The [room] was {clean} +room", count=6)
    builder.add_reviews("The [bed] was {comfortable} +room", count=8)
    assert list_phrases(builder.run_step().suggest(text="barely cle"))[0] == "clean room"
    builder.lexicon = {"negations": ["barely"]}
    assert list_phrases(builder.run_step().suggest(text="barely cle"))[0] == "comfortable bed"
