"""Export the texts on which a model is least confident, for a labelling tool."""

import logging

lazy from spacy.tokens import Doc

from tagscout.errors import InputError
from tagscout.paths import Paths
lazy from tagscout.datasets.splits import compute_text_key, get_text_keys
lazy from tagscout.inputs.gold.label_tools import check_tool, list_tool_labels, write_for_tool
lazy from tagscout.model.pipeline import load_pipeline
lazy from tagscout.records import LabelledText, make_span
lazy from tagscout.storage.opinion_annotations import export_opinion_spans
lazy from tagscout.storage.parquet import read_records, read_terms
lazy from tagscout.training.uncertainty import sort_by_uncertainty

logger = logging.getLogger(__name__)

MAX_SCORED_TEXTS = 3000
# About an hour of labelling.
MAX_EXPORTED_TEXTS = 200


def main(lang: str, task: str, tool: str = "prodigy") -> None:
    check_tool(tool)
    paths = Paths(lang, task)
    nlp = load_pipeline(paths.get_current_model())
    gold_keys = {key for text in read_records(paths.gold, LabelledText) for key in get_text_keys(text.text)}
    texts = [
        text for text in read_terms(paths.corpus / "unlabelled.parquet") if compute_text_key(text) not in gold_keys
    ]
    if not texts:
        raise InputError(f"{lang} has no unlabelled text for {task}. Add products, reviews or texts, and run `all`.")
    selected_texts = sort_by_uncertainty(nlp, task, texts[:MAX_SCORED_TEXTS])[:MAX_EXPORTED_TEXTS]
    suggestions = [_build_labelled_text(doc) for doc in nlp.pipe(selected_texts)]
    path = write_for_tool(paths.output / "to_label", tool, suggestions)
    logger.info(f"Labels: {','.join(list_tool_labels(suggestions))}")
    logger.info(f"Wrote the {len(suggestions)} least certain texts to {path}.")
    logger.info(f"Put the tool's export in assets/{lang}/gold/{task}/train/.")


def _build_labelled_text(doc: Doc) -> LabelledText:
    spans = [make_span(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents]
    return LabelledText(doc.text, spans + export_opinion_spans(doc), "train", "")
