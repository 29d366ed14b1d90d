"""The user's labels of product-tag pairs: examples in any language, and answers to checks."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tagscout.records import TagCheck, TagExample
from tagscout.storage.parquet import read_records
from tagscout.tag.examples import SharedExample
from tagscout.tag.tagset import TagSet

logger = logging.getLogger(__name__)

# Of several labels of one pair, the last kind here wins. A "no" overrides an example, because a check is more recent.
KINDS_BY_PRECEDENCE = ("yes", "example", "no")


@dataclass(frozen=True, slots=True)
class Label:
    # Indexes the language's products, followed by the other languages' examples.
    row: int
    tag: int
    kind: Literal["example", "yes", "no"]

    @property
    def is_positive(self) -> bool:
        return self.kind != "no"


def read_labels(
    tables: Path, rows_by_id: Mapping[str, int], foreign_examples: Iterable[SharedExample], tag_set: TagSet
) -> tuple[list[Label], list[Label]]:
    """Return one label per pair, and all checks. Tags that occur only in examples are added to `tag_set`.

    Products that are not in `rows_by_id` are skipped: the `read` step has warned about them.
    """
    examples = []
    for example in read_records(tables / "tag_examples.parquet", TagExample):
        tag = tag_set.add_tag(example.tag)
        if example.product_id in rows_by_id:
            examples.append(Label(rows_by_id[example.product_id], tag, "example"))
    examples += [
        Label(row, tag_set.add_foreign_tag(example.tag, example.tag_id), "example")
        for row, example in enumerate(foreign_examples, len(rows_by_id))
    ]
    checks, unknown_tags = [], set()
    for check in read_records(tables / "tag_checks.parquet", TagCheck):
        # An old check must not restore a tag that has since been deleted.
        if (index := tag_set.find_index(check.tag)) is None:
            unknown_tags.add(check.tag)
        elif check.product_id in rows_by_id:
            checks.append(Label(rows_by_id[check.product_id], index, "yes" if check.is_right else "no"))
    if unknown_tags:
        logger.warning(
            f"tag_checks has tags in neither the catalogue nor the examples: {', '.join(sorted(unknown_tags))}"
        )
    labels = sorted(examples + checks, key=lambda label: KINDS_BY_PRECEDENCE.index(label.kind))
    return list({(label.row, label.tag): label for label in labels}.values()), checks
