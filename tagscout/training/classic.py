"""The `classic` profile: spaCy's built-in ner, trained from scratch or updated inside an existing pipeline."""

from collections.abc import Sequence
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from thinc.api import Config

from tagscout.datasets.docbins import get_origin, get_profile_corpus, mark_origin, take_docs_by_word_count, write_splits
from tagscout.datasets.replay import iter_starter_docs
from tagscout.errors import InputError
from tagscout.model.corpus import read_docs
from tagscout.paths import Paths
from tagscout.storage.parquet import read_terms
from tagscout.text.languages import get_spacy_code
from tagscout.training.config import LEARNING_RATE_KEY, apply_corpus, apply_schedule, apply_values, read_config
from tagscout.training.new_labels import NEW_LABELS_CALLBACK
from tagscout.training.profiles import CLASSIC, TrainingSpec
from tagscout.training.validation import predict_docs

NER = "ner"
MAX_OVERSAMPLING_FACTOR = 10
STATIC_VECTORS_KEY = f"components.{NER}.model.tok2vec.embed.include_static_vectors"


def prepare_classic_run(paths: Paths, docs: list[Doc], spec: TrainingSpec) -> Config:
    """Write the profile's DocBins, derived from the training `docs`, and return the config that trains on them."""
    config, directory = read_config(CLASSIC, paths.task, paths.lang), get_profile_corpus(paths, CLASSIC)
    train, dev = _select_training_docs(paths, docs), list(read_docs(paths.corpus / "dev.spacy", docs[0].vocab))
    config = apply_values(config, {"paths.vectors": spec.vectors, STATIC_VECTORS_KEY: bool(spec.vectors)})
    if spec.pipeline:
        source_nlp = spacy.load(spec.pipeline)
        config = _build_update_config(config, source_nlp, spec.pipeline)
        if NER in source_nlp.component_names:
            labels = sorted({entity.label_ for doc in train for entity in doc.ents})
            config["initialize"]["after_init"] = {"@callbacks": NEW_LABELS_CALLBACK, "component": NER, "labels": labels}
        unlabelled_docs = map(source_nlp.make_doc, read_terms(paths.corpus / "unlabelled.parquet"))
        rehearsal_docs = take_docs_by_word_count(unlabelled_docs, config["budget"]["rehearsed_words"])
        labelled_docs = [doc for doc in train if get_origin(doc) != "catalog"]
        train += [mark_origin(doc, "teacher", paths.lang) for doc in rehearsal_docs]
        _add_source_entities(train, source_nlp)
        # Without oversampling, the rehearsal texts would outweigh a few labelled ones.
        word_ratio = sum(map(len, rehearsal_docs)) // max(1, sum(map(len, labelled_docs)))
        train += labelled_docs * min(MAX_OVERSAMPLING_FACTOR, word_ratio)
        _mask_source_entities(dev, source_nlp)
    write_splits(directory, {"train": train, "dev": dev})
    config = apply_corpus(config, directory)
    return apply_schedule(config, word_count=sum(map(len, train)), epochs=config["budget"]["epochs"])


def _select_training_docs(paths: Paths, docs: list[Doc]) -> list[Doc]:
    """Return the user's `docs` and the starter Docs of their language alone, since there is no multilingual base.

    With gold, those are the starter Docs in `docs`. Without gold, they are all of the language's.
    """
    selected = [doc for doc in docs if get_origin(doc) != "starter"]
    code, has_gold = get_spacy_code(paths.lang), any(get_origin(doc) == "gold" for doc in selected)
    candidates = docs if has_gold else iter_starter_docs(paths.task, code, docs[0].vocab)
    selected += [doc for doc in candidates if get_origin(doc) == "starter" and doc.user_data["lang"] == code]
    if not any(doc.ents for doc in selected):
        raise InputError(
            f"The classic profile has no starter text, gold or catalogue match in {paths.lang} to train on. "
            "Add gold or a catalogue, or use --vars.profile accuracy."
        )
    if all(get_origin(doc) == "catalog" for doc in selected):
        # spaCy's ner cannot down-weight an uncertain negative, and would tag every token if it had no negatives.
        for doc in selected:
            doc.set_ents(list(doc.ents), default="outside")
    return selected


def _build_update_config(config: Config, source_nlp: Language, source: str) -> Config:
    """Return `config` with the components of `source`, all frozen but the ner, which is added if it is absent."""
    names = source_nlp.component_names
    components: dict[str, Any] = {name: {"source": source} for name in names}
    if NER not in names:
        config = apply_values(config, {STATIC_VECTORS_KEY: bool(source_nlp.vocab.vectors_length)})
        components[NER] = config["components"][NER]
    elif any(NER in getattr(component, "listening_components", ()) for _, component in source_nlp.components):
        # The ner gets a copy of the shared tok2vec, which must not change for the frozen components.
        components[NER]["replace_listeners"] = ["model.tok2vec"]
    values: dict[str, Any] = {
        "nlp.lang": source_nlp.lang,
        "nlp.pipeline": list(components),
        "nlp.disabled": list(source_nlp.disabled),
        "paths.vectors": None,
        "training.frozen_components": [name for name in names if name != NER],
    }
    if NER in names:
        values[LEARNING_RATE_KEY] = config["budget"]["rate_to_update"]
        # Dropout alone changes the predictions for the existing labels.
        values["training.dropout"] = 0.0
        values["budget.epochs"] = config["budget"]["epochs_to_update"]
    config = apply_values(config, values)
    config["components"] = components
    config["nlp"]["tokenizer"] = source_nlp.config["nlp"]["tokenizer"]
    config["initialize"]["before_init"] = {
        "@callbacks": "spacy.copy_from_base_model.v1",
        "tokenizer": source,
        "vocab": source,
    }
    return config


def _add_source_entities(docs: Sequence[Doc], source_nlp: Language) -> None:
    """Add the predictions of `source_nlp` to `docs`, as pseudo-rehearsal against catastrophic forgetting."""
    gold_labels = {entity.label_ for doc in docs if get_origin(doc) == "gold" for entity in doc.ents}
    entity_tokens = [token for doc in docs for entity in doc.ents for token in entity]
    are_names = 2 * sum(token.is_lower for token in entity_tokens) < len(entity_tokens)

    def is_entity_candidate(token: Token) -> bool:
        """Return whether `token` may be in an unlabelled entity. Other tokens are negatives, against label drift."""
        return bool(not token.ent_iob_ and token.is_alpha and not token.is_stop and token.is_lower != are_names)

    for doc, prediction in zip(docs, predict_docs(source_nlp, docs), strict=True):
        is_gold = get_origin(doc) == "gold"
        predicted_spans = [
            Span(doc, entity.start, entity.end, entity.label_)
            for entity in prediction.ents
            if not (is_gold and entity.label_ in gold_labels)
        ]
        primary, secondary = (list(doc.ents), predicted_spans) if is_gold else (predicted_spans, list(doc.ents))
        covered = {token.i for span in primary for token in span}
        entities = primary + [span for span in secondary if covered.isdisjoint(range(span.start, span.end))]
        covered = {token.i for span in entities for token in span}
        missing = [doc[token.i : token.i + 1] for token in doc if is_entity_candidate(token) and token.i not in covered]
        doc.set_ents(entities, missing=missing, default="outside")


def _mask_source_entities(docs: Sequence[Doc], source_nlp: Language) -> None:
    """Mark the predictions of `source_nlp` as missing in `docs`. If they were scored, step 0 would score best."""
    for doc, prediction in zip(docs, predict_docs(source_nlp, docs), strict=True):
        indices = [token.i for entity in prediction.ents for token in entity if not doc[token.i].ent_type]
        doc.set_ents(list(doc.ents), missing=[doc[index : index + 1] for index in indices], default="unmodified")
