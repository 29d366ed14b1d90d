"""Rejects a degenerate model: one that predicts no span, or that puts nearly every word in a span."""

from collections.abc import Sequence
from itertools import islice

from spacy.language import Language
from spacy.tokens import Doc

from tagscout.constants import OPINIONS
from tagscout.datasets.docbins import has_labels
from tagscout.errors import InputError
from tagscout.model.corpus import copy_without_labels, read_docs
from tagscout.model.pipe import EncoderPipe

MAX_SAMPLE_DOCS = 200
# Of the content words outside the labelled spans. A catalogue leaves many true spans unlabelled, so this is high.
MAX_FALSE_POSITIVE_RATE = 0.9
# With fewer unlabelled content words, that rate is too noisy to reject a model.
MIN_UNLABELLED_WORDS = 50


class DegenerateModelError(InputError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} The new model was discarded, and any previous model is unchanged.")


def predict_docs(nlp: Language, references: Sequence[Doc]) -> list[Doc]:
    """Return the predictions of `nlp` for unlabelled copies of `references`, with the same tokens."""
    return list(nlp.pipe(copy_without_labels(doc, nlp.vocab) for doc in references))


def validate_model(nlp: Language, train_path: str) -> None:
    """Raise `DegenerateModelError` unless `nlp` predicts plausibly on the labelled texts in the DocBin `train_path`.

    Lowers the `threshold` of the components of `nlp` to their default: a user may set one that no span reaches.
    """
    references = list(islice(filter(has_labels, read_docs(train_path, nlp.vocab)), MAX_SAMPLE_DOCS))
    if not references:
        return
    for name, component in nlp.pipeline:
        if isinstance(component, EncoderPipe):
            defaults = nlp.get_pipe_meta(name).default_config or {}
            component.threshold = min(component.threshold, defaults["threshold"])
    predictions = predict_docs(nlp, references)
    sample = f"{len(references):,} labelled texts of {train_path}"
    if not any(map(has_labels, predictions)):
        raise DegenerateModelError(
            f"The trained model finds nothing in {sample}: training diverged or was too short. "
            "Check the learning rate and training.max_steps in configs/, or add labelled texts."
        )
    is_predicted: list[bool] = []
    for prediction, reference in zip(predictions, references, strict=True):
        content_indices = {token.i for token in reference if token.is_alpha and not token.is_stop}
        predicted_indices = _get_span_indices(prediction)
        is_predicted += [index in predicted_indices for index in content_indices - _get_span_indices(reference)]
    if len(is_predicted) >= MIN_UNLABELLED_WORDS and sum(is_predicted) > MAX_FALSE_POSITIVE_RATE * len(is_predicted):
        raise DegenerateModelError(
            f"The trained model finds everything: {sum(is_predicted):,} of the {len(is_predicted):,} unlabelled "
            f"content words in {sample}. It saw too few negatives, or its threshold is too low. "
            "Check threshold and budget.unmatched_weight in configs/, or add labelled texts."
        )


def _get_span_indices(doc: Doc) -> set[int]:
    return {token.i for span in (*doc.ents, *doc.spans.get(OPINIONS, ())) for token in span}
