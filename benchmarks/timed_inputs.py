"""An English marketplace in three sizes: the sample, real data, and ten times that."""

import random
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from workspace import Row, load_scorer, write_jsonl

from tagscout.paths import SAMPLE
from tagscout.storage.files import remove_path
from tagscout.text.sentences import split_sentences

PRODUCT_COUNT, REVIEW_COUNT, TAG_COUNT = 2500, 2700, 500
# A day's new products and reviews, as a fraction of the existing ones.
DAILY_FRACTION = 0.01


@dataclass(frozen=True)
class Inputs:
    data: Path
    # The size as a multiple of the real data. 0 selects the sample.
    multiplier: int

    def write_files(self, directory: Path, *, next_day: bool = False) -> None:
        remove_path(directory)
        if not self.multiplier:
            shutil.copytree(SAMPLE / "en", directory)
            new_texts = [{"text": f"Our kayak tour number {index} ends at a vineyard."} for index in range(2)]
            if next_day:
                remove_path(next(directory.glob("texts*")))
                write_jsonl(directory / "texts.jsonl", new_texts)
            return
        scale = self.multiplier * (1 + DAILY_FRACTION * next_day)
        write_jsonl(directory / "products.jsonl", islice(self._iter_products(), round(scale * PRODUCT_COUNT)))
        write_jsonl(directory / "reviews.jsonl", islice(self._iter_reviews(), round(scale * REVIEW_COUNT)))
        write_jsonl(directory / "catalog.jsonl", ({"tag": tag} for tag in self.list_tags(self.multiplier * TAG_COUNT)))
        shutil.copyfile(self.data / "tagging/en/tag_examples.csv", directory / "tag_examples.csv")

    def _iter_products(self) -> Iterator[Row]:
        """Yield the real products, then an endless series whose descriptions are three sampled sentences."""
        scorer, rng = load_scorer(self.data), random.Random(0)
        real_products = [
            row
            for name in ("tagging", "interests")
            for row in scorer.read_jsonl(self.data / name / "en/products.jsonl")
        ]
        parts = (part.strip() for row in real_products for part in split_sentences(row["description"]))
        sentences = sorted(set(parts) - {""})
        for index, row in enumerate(cycle(real_products)):
            description = row["description"] if index < len(real_products) else " ".join(rng.choices(sentences, k=3))
            yield {"id": f"en-{index}", "title": row.get("title", ""), "description": description}

    def _iter_reviews(self) -> Iterator[Row]:
        """Yield the real reviews, with each listing mapped to one product."""
        product_indices: dict[str, int] = {}
        for row in load_scorer(self.data).read_csv(self.data / "reviews/en/reviews.csv"):
            yield row | {"product_id": f"en-{product_indices.setdefault(row['product_id'], len(product_indices))}"}

    def list_tags(self, count: int) -> list[str]:
        """Return `count` tags: those of the English catalogues, then random pairs of their words."""
        scorer, rng = load_scorer(self.data), random.Random(0)
        tables = sorted(self.data.glob("*/en/catalog.csv"))
        tags = dict.fromkeys(row["tag"].lower() for table in tables for row in scorer.read_csv(table))
        words = sorted({word for tag in tags for word in tag.split()})
        while len(tags) < count:
            tags[" ".join(rng.sample(words, 2))] = None
        return list(tags)[:count]
