"""The data of the page's Candidates view: the phrases, their example sentences, and the changes since the last run."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from tagscout.discover.example_sentences import extract_sentence
from tagscout.report.history import TOP_CANDIDATE_COUNT, History, update_history
from tagscout.report.results import ResultPaths
from tagscout.storage.database import iter_rows_with_text, open_language_database
from tagscout.storage.files import remove_path, write_json
from tagscout.storage.hashing import hash_file
from tagscout.storage.results import Json, iter_csv_rows
from tagscout.text.normalization import get_normalizer

# These bound the size of the page. candidates.csv has the remaining rows.
MAX_CANDIDATES = 20_000
MAX_CANDIDATES_WITH_EXTRA_EXAMPLES = 500
MAX_EXAMPLES = 3
PROPOSAL_STATUSES = ("new", "alias", "misspelled")
TEXT_COLUMNS = ("phrase", "status", "tag", "group", "reason", "correction", "same_as")
COLUMNS = ("key", *TEXT_COLUMNS, "score", "count", "variants", "examples", "fresh", "is_tag")


def build_candidate_view(paths: ResultPaths, decisions: Mapping[str, str]) -> Json | None:
    """Return the view's data, or None while Discover is off. `decisions` are by normalized key.

    This also updates the history, and writes metrics/<lang>/review.json.
    """
    summary_path = paths.metrics.with_name("review.json")
    if not paths.candidates.exists():
        remove_path(summary_path)
        return None
    compute_key = get_normalizer(paths.lang).compute_key
    csv_rows = iter_csv_rows(paths.candidates, "phrase", "status", "count")
    rows = [row | {"key": compute_key(row["phrase"])} for row in csv_rows]
    history = update_history(
        paths.lang,
        hash_file(paths.candidates),
        keys=[row["key"] for row in rows],
        new_keys=[row["key"] for row in rows if row["status"] == "new"],
    )
    added_keys = {row["key"] for row in rows if row["status"] in PROPOSAL_STATUSES}.intersection(history.fresh or ())
    write_json(summary_path, _summarize_decisions(history, len(added_keys), decisions))
    selected_rows = _select_rows(rows)
    tag_keys = {compute_key(row["tag"]) for row in iter_csv_rows(paths.catalog, "tag")}
    examples = _query_examples(paths, [row["phrase"] for row in selected_rows[:MAX_CANDIDATES_WITH_EXTRA_EXAMPLES]])
    return {
        "columns": COLUMNS,
        "rows": [
            _build_row(row, examples.get(row["phrase"], []), row["key"] in added_keys, row["key"] in tag_keys)
            for row in selected_rows
        ],
        "total": len(rows),
        "first_run": history.fresh is None,
        "top": history.top,
        "top_size": TOP_CANDIDATE_COUNT,
    }


def _summarize_decisions(history: History, added_count: int, decisions: Mapping[str, str]) -> Json:
    counts = Counter(decisions[key] for key in history.top if key in decisions)
    return {
        "new_since_last_run": None if history.fresh is None else added_count,
        "top_candidates": len(history.top),
        **{decision: counts[decision] for decision in ("accept", "alias", "reject")},
        "accepted_share": round(counts["accept"] / counts.total(), 4) if counts else None,
    }


def _select_rows(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """Return the top `rows` of each status, so that a long tail of new phrases does not displace the aliases."""
    status_counts: Counter[str] = Counter()
    ranks = []
    for index, row in enumerate(rows):
        ranks.append((status_counts[row["status"]], index))
        status_counts[row["status"]] += 1
    return [rows[index] for index in sorted(index for _, index in sorted(ranks)[:MAX_CANDIDATES])]


def _build_row(row: dict[str, str], extra_examples: list[str], *flags: bool) -> list[object]:
    variants = [variant for variant in row.get("variants", "").split("|") if variant not in ("", row["phrase"])]
    examples = list(dict.fromkeys(filter(None, [row.get("example"), *extra_examples])))[:MAX_EXAMPLES]
    numbers = [float(row.get("score") or 0), int(row["count"])]
    return [row["key"], *(row.get(name, "") for name in TEXT_COLUMNS), *numbers, variants, examples, *map(int, flags)]


def _query_examples(paths: ResultPaths, phrases: Sequence[str]) -> dict[str, list[str]]:
    """Return, for each of `phrases`, example sentences from distinct documents."""
    if not (phrases and all(path.exists() for path in (paths.mentions, *paths.texts))):
        return {}
    query = f"""
        WITH first_mentions AS (
            SELECT * FROM read_parquet($mentions) WHERE phrase IN (SELECT unnest($phrases))
            QUALIFY row_number() OVER (PARTITION BY phrase, source, doc_id ORDER BY field = 'title', start) = 1
        )
        SELECT row_number() OVER (PARTITION BY phrase ORDER BY field = 'title', score DESC, source, doc_id) AS rank,
            phrase, start, "end", text, source, doc_id, field
        FROM first_mentions QUALIFY rank <= {MAX_EXAMPLES}"""
    with open_language_database(paths.tables) as database:
        rows = iter_rows_with_text(database, query, {"mentions": str(paths.mentions), "phrases": phrases})
        sentences = sorted(
            (rank, phrase, extract_sentence(text, start, end, paths.lang))
            for text, (rank, phrase, start, end, mention_text, *_) in rows
            if text[start:end] == mention_text
        )
    examples = defaultdict(list)
    for _, phrase, sentence in sentences:
        examples[phrase].append(sentence)
    return examples
