"""Exact-match precision, recall and F-score of predicted opinions."""

from collections.abc import Sequence

from spacy.scorer import PRFScore
from spacy.tokens import Doc

from tagscout.constants import OPINIONS
from tagscout.storage.opinion_annotations import export_opinion_spans, get_opinions

# For each metric, the fields that must match in addition to the aspect's offsets.
METRICS = {"aspect": (), "sentiment": ("polarity",), "category": ("category",), "triplet": ("polarity", "opinion")}


def score_opinions(predicted: Sequence[Doc], references: Sequence[Doc]) -> dict[str, float | None]:
    """Return each metric's precision, recall and F-score, or None if `references` do not annotate its fields."""
    # Gold without implicit aspects leaves them unlabelled, so predicting one is not an error.
    has_implicit = any(annotation.implicit for doc in references for annotation in get_opinions(doc))
    # Character offsets, since the two Docs may be tokenized differently.
    predicted_rows, gold_rows = (
        [
            (i, dict(row))
            for i, doc in enumerate(docs)
            for row in export_opinion_spans(doc)
            if has_implicit or not row["implicit"]
        ]
        for docs in (predicted, references)
    )
    scores: dict[str, float | None] = {}
    for metric, fields in METRICS.items():
        predicted_keys, gold_keys = (
            {(i, *(str(row[name]) for name in ("start", "end", *fields))) for i, row in rows}
            for rows in (predicted_rows, gold_rows)
        )
        score = PRFScore()
        score.score_set(predicted_keys, gold_keys)
        is_annotated = all(any(row[field] for _, row in gold_rows) for field in fields)
        for suffix, value in (("p", score.precision), ("r", score.recall), ("f", score.fscore)):
            scores[f"{metric}_{suffix}"] = value if is_annotated else None
    # `spacy evaluate --spans-key opinions` prints the scores with these keys.
    return scores | {f"spans_{OPINIONS}_{suffix}": scores[f"aspect_{suffix}"] for suffix in "prf"}
