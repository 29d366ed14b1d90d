"""The data of the page's Tags view: each tag's metrics, the sample to check, and the suggested tags."""

from collections import defaultdict
from collections.abc import Container

from tagscout.discover.example_sentences import extract_sentence
from tagscout.report.product_texts import MAX_EXCERPT_LENGTH, MAX_NAME_LENGTH, read_product_texts, truncate_text
from tagscout.report.results import ResultPaths
from tagscout.storage.results import Json, iter_csv_rows, read_json

# These bound the size of the page. The files in output/ have the remaining rows.
MAX_TAGS = 2_000
MAX_CHECKS, MIN_CHECKS_PER_TAG = 4_000, 3
MAX_PRODUCTS_PER_SUGGESTION = 3


def build_tag_view(paths: ResultPaths) -> Json | None:
    """Return the view's data, or None while Tag is off."""
    if not any(path.exists() for path in (paths.tag_metrics, paths.suggested_tags, paths.tag_sample)):
        return None
    metrics = read_json(paths.tag_metrics)
    tags, overlaps = metrics.get("tags") or [], metrics.get("overlaps") or []
    selected_tags = sorted(tags, key=lambda tag: (not tag.get("examples"), -(tag.get("assigned") or 0)))[:MAX_TAGS]
    omitted_names = {tag["tag"] for tag in tags} - {tag["tag"] for tag in selected_tags}
    return {
        "tags": selected_tags,
        "total": len(tags),
        "overlaps": [pair for pair in overlaps if omitted_names.isdisjoint((pair["first"], pair["second"]))],
        "sample": _build_check_table(paths, _read_check_sample(paths, omitted_names)),
        "suggested": _read_suggestions(paths),
    }


def _read_check_sample(paths: ResultPaths, omitted_names: Container[str]) -> list[dict[str, str]]:
    """Return the first rows of each tag in tag_sample.csv, about `MAX_CHECKS` in total."""
    by_tag = defaultdict(list)
    for row in iter_csv_rows(paths.tag_sample, "product_id", "tag"):
        if row["tag"] not in omitted_names:
            by_tag[row["tag"]].append(row)
    return [row for rows in by_tag.values() for row in rows[: max(MIN_CHECKS_PER_TAG, MAX_CHECKS // len(by_tag))]]


def _build_check_table(paths: ResultPaths, sample: list[dict[str, str]]) -> Json:
    texts = read_product_texts(paths, {row["product_id"] for row in sample})
    # Results from version 0.2.0 lack this file. The page then marks the tag's name.
    mentions = iter_csv_rows(paths.tag_sample_mentions, "product_id", "tag", "phrase")
    phrases = {(row["product_id"], row["tag"]): row["phrase"] for row in mentions}
    rows = []
    for row in sample:
        pair, text = (row["product_id"], row["tag"]), texts[row["product_id"]]
        phrase, title = phrases.get(pair, ""), truncate_text(text.title, MAX_EXCERPT_LENGTH)
        rows.append([*pair, row.get("reason", ""), phrase, title, _build_excerpt(text.description, phrase, paths.lang)])
    return {"columns": ("product_id", "tag", "reason", "said", "title", "excerpt"), "rows": rows}


def _build_excerpt(description: str, phrase: str, lang: str) -> str:
    """Return the start of `description`, followed by the sentence with `phrase` if that occurs later."""
    excerpt, start = truncate_text(description, MAX_EXCERPT_LENGTH), description.find(phrase)
    if start < 0 or phrase in excerpt:
        return excerpt
    sentence = extract_sentence(description, start, start + len(phrase), lang)
    return f"{truncate_text(description, MAX_NAME_LENGTH)} {sentence.lstrip('…')}"


def _read_suggestions(paths: ResultPaths) -> list[Json]:
    """Return one entry per cluster in suggested_tags.csv."""
    clusters: dict[str, Json] = {}
    for row in iter_csv_rows(paths.suggested_tags, "product_id", "tag", "title", "size", "interests"):
        cluster = {"tag": row["tag"], "size": int(row["size"]), "interests": row["interests"].split("|"), "typical": []}
        name = truncate_text(row["title"], MAX_NAME_LENGTH) or row["product_id"]
        clusters.setdefault(row["tag"], cluster)["typical"].append(name)
    return [cluster | {"typical": cluster["typical"][:MAX_PRODUCTS_PER_SUGGESTION]} for cluster in clusters.values()]
