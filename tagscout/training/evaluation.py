"""Computes a pipeline's metrics, with a description of the data that they were measured on."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from spacy.cli.evaluate import evaluate
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from tagscout.constants import INTERESTS
from tagscout.datasets.docbins import get_origin, read_splits
from tagscout.model.opinion_scores import score_opinions
from tagscout.paths import Paths
from tagscout.storage.parquet import read_terms
from tagscout.text.normalization import get_normalizer
from tagscout.text.phrase_index import PhraseIndex
from tagscout.training.error_analysis import list_common_errors, measure_overfitting
from tagscout.training.validation import predict_docs

NOT_MEASURED = "not measured on your data"
MEASURED_ON = {
    ("gold", "test"): "your gold test set",
    ("gold", "dev"): "your gold dev set, which also chose the checkpoint: add gold test texts for a fair score",
    ("starter", "test"): f"{NOT_MEASURED}: these are held-out, model-labelled starter texts",
    ("starter", "dev"): f"{NOT_MEASURED}: these are the starter texts that chose the checkpoint",
    ("catalog", "test"): f"{NOT_MEASURED}: these labels are catalogue matches, so this is no measure of accuracy",
    ("catalog", "dev"): f"{NOT_MEASURED}: these labels are catalogue matches, so this is no measure of accuracy",
}


def compute_metrics(nlp: Language, paths: Paths) -> dict[str, Any]:
    """Return the scores of `nlp`, which is loaded from `paths.model`, on the test split, or on dev if that is empty."""
    splits = read_splits(paths.corpus, nlp.vocab)
    split = "test" if splits["test"] else "dev"
    if not (references := splits[split]):
        return {"measured_on": f"{NOT_MEASURED}: too few texts to hold any out", "measured_on_gold": False, "texts": 0}
    data_path, predictions = paths.corpus / f"{split}.spacy", predict_docs(nlp, references)
    origin, is_multilingual = get_origin(references[0]), any(doc.user_data["lang"] != nlp.lang for doc in references)
    score_task = partial(_score_novel_entities, paths=paths) if paths.task == INTERESTS else score_opinions
    return {
        "measured_on": MEASURED_ON[origin, split] + (", mostly in other languages" if is_multilingual else ""),
        "measured_on_gold": origin == "gold",
        "data": data_path.as_posix(),
        "texts": len(references),
        **evaluate(str(paths.model), data_path, spans_key=paths.task),
        **score_task(predictions, references),
        **measure_overfitting(nlp, paths.task, splits["train"], splits["dev"]),
        "errors": list_common_errors(predictions, references, paths.task),
    }


def _score_novel_entities(predictions: Sequence[Doc], references: Sequence[Doc], paths: Paths) -> dict[str, float]:
    """Return the exact-match precision, recall and F1 of the entities whose phrase is not in the catalogue."""
    catalog = PhraseIndex(get_normalizer(paths.lang), read_terms(paths.tables / "names.parquet"))
    labels = {entity.label_ for doc in references for entity in doc.ents}

    def get_novel_entities(doc: Doc) -> set[tuple[int, int, str]]:
        novel = (entity for entity in doc.ents if not catalog.find_exact(entity.text))
        return {(entity.start, entity.end, entity.label_) for entity in novel if entity.label_ in labels}

    score = PRFScore()
    for prediction, reference in zip(predictions, references, strict=True):
        score.score_set(get_novel_entities(prediction), get_novel_entities(reference))
    return {"novel_p": score.precision, "novel_r": score.recall, "novel_f": score.fscore}
