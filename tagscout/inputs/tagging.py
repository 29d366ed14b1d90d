"""The tables that supervise product tagging: `tag_examples`, `tag_checks` and `tag_cutoffs`."""

from collections import defaultdict

from tagscout.inputs.catalog import EMPTY_CELL_MESSAGE, read_name
from tagscout.inputs.columns import TAG_CHECKS, TAG_CUTOFFS, TAG_EXAMPLES
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.ids import ProductIds
from tagscout.inputs.rows import Row
from tagscout.records import TagCheck, TagCutoff, TagExample
from tagscout.text.normalization import get_normalizer, normalize_text

ANSWERS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}


def read_examples(directory: InputDirectory, products: ProductIds) -> list[TagExample]:
    """Return the distinct examples, in file order."""
    pairs = (_read_product_and_tag(directory, row, products) for row in directory.iter_rows(TAG_EXAMPLES))
    return [TagExample(*pair) for pair in dict.fromkeys(pairs) if pair]


def read_checks(directory: InputDirectory, products: ProductIds) -> list[TagCheck]:
    """Return the majority vote for each product and tag, without ties. Only a person's last answer counts."""
    normalizer = get_normalizer(directory.lang)
    votes: dict[tuple[str, str], dict[object, bool]] = defaultdict(dict)
    names_by_key: dict[str, str] = {}
    for row in directory.iter_rows(TAG_CHECKS):
        if not (answer := row["answer"].strip().casefold()):
            continue
        if answer not in ANSWERS:
            directory.diagnostics.add_error(row.location, f"'{row['answer']}' is not an answer. Write yes or no.")
        elif pair := _read_product_and_tag(directory, row, products):
            product_id, tag = pair
            name = names_by_key.setdefault(normalizer.compute_key(tag) or tag, tag)
            votes[product_id, name][normalize_text(row["by"]).casefold() or row.location] = ANSWERS[answer]
    margins = {pair: 2 * sum(answers.values()) - len(answers) for pair, answers in votes.items()}
    return [TagCheck(*pair, margin > 0) for pair, margin in margins.items() if margin]


def read_cutoffs(directory: InputDirectory) -> list[TagCutoff]:
    """Return the last cutoff of each tag."""
    cutoffs = {}
    for row in directory.iter_rows(TAG_CUTOFFS):
        tag, cell = read_name(directory, row, "tag"), row["cutoff"].strip()
        if not cell:
            continue
        try:
            cutoff = float(cell.replace(",", "."))
        except ValueError:
            cutoff = -1
        if not 0 <= cutoff <= 1:
            directory.diagnostics.add_error(row.location, f"'{cell}' is not a cutoff. Write a number from 0 to 1.")
        elif not tag:
            directory.diagnostics.add_error(row.location, EMPTY_CELL_MESSAGE.format("tag"))
        else:
            cutoffs[tag] = TagCutoff(tag, cutoff)
    return list(cutoffs.values())


def _read_product_and_tag(directory: InputDirectory, row: Row, products: ProductIds) -> tuple[str, str] | None:
    product_id, tag = products.resolve_id(directory.read_id(row, "product_id")), read_name(directory, row, "tag")
    if not (product_id and tag):
        directory.diagnostics.add_error(row.location, EMPTY_CELL_MESSAGE.format("tag" if product_id else "product_id"))
        return None
    if product_id not in products.known:
        message = f"the product '{product_id}', given for '{tag}', is not in products."
        directory.diagnostics.add_warning(row.location, message)
    return product_id, tag
