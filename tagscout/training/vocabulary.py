"""Keeps user text out of saved pipelines. spaCy serializes every string that a pipeline has ever tokenized."""

from pathlib import Path

import srsly
from spacy.language import Language
from spacy.pipeline import EntityLinker
from spacy.strings import get_string_id


def save_pipeline(nlp: Language, model_directory: Path) -> None:
    """Serialize `nlp` to `model_directory` without the strings of the texts that it has processed."""
    nlp.to_disk(model_directory)
    prune_saved_strings(nlp, model_directory)


def prune_saved_strings(nlp: Language, model_directory: Path) -> None:
    """Reduce the string stores in `model_directory`, where `nlp` is saved, to the strings that `nlp` needs.

    Those are its labels, the keys of its word vectors and the entries of a knowledge base. The tokenizer and the
    rule-based components add their own strings again when they are loaded.
    """
    required: set[str] = set()
    for _, component in nlp.components:
        required.update(getattr(component, "labels", ()))
        if isinstance(component, EntityLinker):
            required.update(component.kb.get_entity_strings(), component.kb.get_alias_strings())
    vector_keys = nlp.vocab.vectors.key2row
    # A knowledge base saves a second copy of the store.
    for path in model_directory.rglob("strings.json"):
        strings = srsly.read_json(path)
        srsly.write_json(path, [text for text in strings if text in required or get_string_id(text) in vector_keys])
