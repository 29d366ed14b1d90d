def test_mixed_polarity_topic_has_counts_and_quotes_of_both_polarities(builder):
    builder.add_reviews("😀 <b>Café</b>: the [bed] was {comfortable} +room", count=4)
    builder.add_reviews("The [mattress] was {lumpy} -room", count=2)
    [highlight] = builder.run_step().highlights("a")
    assert (highlight.phrase, highlight.polarity) == ("comfortable bed", "positive")
    assert (highlight.count, highlight.positive, highlight.negative) == (6, 4, 2)
    assert [quote.polarity for quote in highlight.quotes] == ["positive"] * 3 + ["negative"]
    texts = {text.doc_id: text.text for text in builder.texts}
    assert all(quote.text == texts[quote.review_id][quote.start : quote.end] for quote in highlight.quotes)
    assert highlight.quotes[0].text == "😀 <b>Café</b>: the bed was comfortable"
