"""Adds labels to a trained ner so that they can be learned at a learning rate low enough to keep the existing ones."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry

NEW_LABELS_CALLBACK = "tagscout.NewLabels.v1"
# The initial logit of a new label's B and U actions is this far below that of O.
INITIAL_LOGIT_MARGIN = 3.0


@registry.callbacks(NEW_LABELS_CALLBACK)
def make_label_adder(component: str, labels: list[str]) -> Callable[[Language], Language]:
    def add_labels(nlp: Language) -> Language:
        """Initialize the new `labels` from the weights of O. spaCy uses 0, which is far below the trained logits."""
        ner: Any = nlp.get_pipe(component)
        new_labels = [label for label in labels if label not in ner.labels]
        for label in new_labels:
            ner.add_label(label)
        if new_labels and ner.model.attrs["has_upper"]:
            rows = {ner.moves.get_class_name(row): row for row in range(ner.moves.n_moves)}
            weights, biases = map(ner.model.get_ref("upper").get_param, "Wb")
            for row in (rows[f"{move}-{label}"] for label in new_labels for move in "BU"):
                weights[row], biases[row] = weights[rows["O"]], biases[rows["O"]] - INITIAL_LOGIT_MARGIN
        return nlp

    return add_labels
