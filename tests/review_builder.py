"""Runs the highlight step on opinions that are marked up in the tests, so that no model is involved."""

import datetime
import re

from tagscout.commands import highlight
from tagscout.highlight.reviews import ReviewGuide
from tagscout.inference.provenance import PredictionFiles, write_provenance
from tagscout.paths import Paths
from tagscout.records import Opinion, Text
from tagscout.resources import BLOCKLIST, LEXICON, Resources
from tagscout.storage.parquet import write_records

DEFAULT_DATE = datetime.date(2024, 6, 1)


def list_phrases(items):
    return [item.phrase for item in items]


def strip_markup(sentence):
    return re.sub(r"[][{}]", "", sentence)


class ReviewBuilder:
    """In a sentence, [brackets] mark the aspect and {braces} the opinion. It ends in + or -, and a category."""

    def __init__(self):
        self.texts, self.opinions, self.blocklist, self.product_ids = [], [], [], []
        self.lexicon = {}

    def add_reviews(self, *sentences, product_id="a", count=1, date=DEFAULT_DATE, suffix=None):
        """Add `count` reviews that contain `sentences`. They are duplicates only if `suffix` is given."""
        for _ in range(count):
            review_id, text = f"r{len(self.texts)}", ""
            for sentence in sentences:
                text = self._add_sentence(review_id, product_id, text, sentence)
            self.texts.append(Text(review_id, product_id, "text", text + (suffix or f"Visit {review_id}."), date))

    def _add_sentence(self, review_id, product_id, text, sentence):
        markup, sign, category = re.fullmatch(r"(.*) ([+-])(\S*)", sentence).groups()
        plain_text, spans = strip_markup(markup), []
        for pattern in (r"\[(.*)\]", r"\{(.*)\}"):
            match = re.search(pattern, markup)
            start = match and len(text) + len(strip_markup(markup[: match.start()]))
            spans.append((start, start + len(match[1]), match[1]) if match else (None, None, None))
        aspect, term = spans[0] if spans[0][2] else (*spans[1][:2], None), spans[1]
        polarity, quote = "positive" if sign == "+" else "negative", (len(text), len(text) + len(plain_text))
        self.opinions.append(Opinion(review_id, product_id, *aspect, *term, polarity, category or None, 0.9, *quote))
        return f"{text}{plain_text}. "

    def run_step(self, lang="en", **options):
        paths = Paths(lang)
        products = [Text(product_id, product_id, "title", "A") for product_id in self.product_ids]
        write_records(paths.tables / "reviews.parquet", Text, self.texts)
        write_records(paths.tables / "products.parquet", Text, products)
        write_records(paths.tables / "texts.parquet", Text, [])
        Resources(lang, {BLOCKLIST: self.blocklist, LEXICON: self.lexicon}).save_extensions(paths.tables)
        write_records(paths.opinions, Opinion, self.opinions)
        write_provenance(PredictionFiles(paths.opinions, paths.opinions_digest, paths.tables, ("reviews",)))
        highlight.main(lang, "unused", **options)
        return ReviewGuide.load(lang)

    def compute_phrases(self, lang="en", **options):
        """Run the step, and return the phrases of the highlights of product "a"."""
        return list_phrases(self.run_step(lang, **options).highlights("a"))
