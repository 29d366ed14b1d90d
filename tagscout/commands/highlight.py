"""Turn one language's opinions into highlights and review tags."""

import gc
import logging
from contextlib import ExitStack
from functools import partial

from tagscout.constants import OPINIONS
from tagscout.errors import InputError
from tagscout.paths import Paths
lazy from tagscout.highlight.embeddings import embed_words
lazy from tagscout.highlight.encoded_opinions import create_encoded_opinions
lazy from tagscout.highlight.labels import TopicLabeler
lazy from tagscout.highlight.phrases import PhraseBuilder
lazy from tagscout.highlight.products import iter_product_highlights
lazy from tagscout.highlight.results import write_highlights, write_review_tags
lazy from tagscout.highlight.review_tags import build_review_tags
lazy from tagscout.highlight.vocabulary import Vocabulary
lazy from tagscout.highlight.weights import create_review_tables
lazy from tagscout.inference.provenance import require_current_predictions
lazy from tagscout.resources import Resources
lazy from tagscout.storage.database import open_language_database, quote_path
lazy from tagscout.storage.files import remove_path
lazy from tagscout.storage.parquet import count_texts
lazy from tagscout.text.normalization import get_normalizer

logger = logging.getLogger(__name__)


def main(lang: str, meaning_encoder: str, half_life_days: float = 365) -> None:
    require_current_predictions(lang, OPINIONS)
    if not half_life_days > 0:
        raise InputError(f"project.yml: vars.half_life_days is {half_life_days:g}. Set it to a number of days above 0.")
    paths, normalizer = Paths(lang), get_normalizer(lang)
    if not paths.opinions.exists():
        remove_path(paths.highlights)
        remove_path(paths.review_tags)
        if count_texts(paths.tables, ("reviews",)):
            logger.info(
                "Highlight is off, because there are no opinions. `extract` writes them, or logs why it cannot."
            )
        else:
            logger.info(f"Highlight is off. Add reviews.csv to assets/{lang} to turn it on.")
        return
    embed = partial(embed_words, lang=lang, encoder=meaning_encoder, cache_directory=paths.review_word_cache)
    with open_language_database(paths.tables) as database, ExitStack() as stack:
        # The step allocates millions of small objects and almost no cycles, so garbage collection only costs time.
        gc.disable()
        stack.callback(gc.enable)
        opinions_path = quote_path(paths.opinions)
        database.execute(f"CREATE VIEW opinions AS FROM read_parquet({opinions_path}, file_row_number = true)")
        create_review_tables(database, half_life_days)
        vocabulary = Vocabulary(database, normalizer, embed, Resources.from_tables(normalizer.code, paths.tables))
        create_encoded_opinions(database, vocabulary)
        phrase_builder = PhraseBuilder(database, normalizer.code, vocabulary)
        tags = build_review_tags(database, vocabulary, phrase_builder)
        write_highlights(paths.highlights, iter_product_highlights(database, TopicLabeler(vocabulary, phrase_builder)))
        write_review_tags(paths.review_tags, tags)
        [counts] = database.execute("SELECT count(DISTINCT product_index), count(*) FROM reviews").fetchall()
    product_count, review_count = counts
    logger.info(f"Wrote highlights of {product_count:,} products and {len(tags):,} tags from {review_count:,} reviews.")
