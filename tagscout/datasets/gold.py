"""Converts labelled texts to Docs, and gold to its splits."""

from collections.abc import Iterable, Sequence

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from tagscout.constants import INTERESTS
from tagscout.datasets.alignment import AlignmentReport, align_span
from tagscout.datasets.chunking import iter_labelled_chunks
from tagscout.datasets.docbins import Splits, mark_origin
from tagscout.datasets.splits import hold_out_dev, separate_leaked_texts
from tagscout.model.opinion_loss import LACKS_OPINION_WORDS_KEY, UNALIGNED_TOKENS_KEY
from tagscout.paths import SPLITS
from tagscout.records import LabelledText
from tagscout.storage.opinion_annotations import OpinionAnnotation, set_opinions

# Held out from train if the gold has no dev split.
DEV_FRACTION = 0.15


def build_gold_splits(nlp: Language, gold: Iterable[LabelledText], task: str, report: AlignmentReport) -> Splits:
    texts, leaked_texts = separate_leaked_texts(gold)
    for text in leaked_texts:
        report.add_finding("leaked", text.location, f"{text.text[:60]!r} also occurs in a later split")
    texts = hold_out_dev(texts, DEV_FRACTION)
    texts_by_split = {split: [text for text in texts if text.split == split] for split in SPLITS}
    texts_by_split["train"] = [chunk for text in texts_by_split["train"] for chunk in iter_labelled_chunks(text)]
    return {
        split: [mark_origin(doc, "gold", str(nlp.lang)) for doc in build_labelled_docs(nlp, texts, task, report)]
        for split, texts in texts_by_split.items()
    }


def build_labelled_docs(nlp: Language, texts: Sequence[LabelledText], task: str, report: AlignmentReport) -> list[Doc]:
    if task == INTERESTS:
        return [_build_entity_doc(nlp, text, report) for text in texts]
    # If no text has opinion words, an unlabelled token may be one, and must not count as a negative.
    has_opinion_words = any(span["opinion"] for text in texts for span in text.spans)
    return [_build_opinion_doc(nlp, text, report, has_opinion_words=has_opinion_words) for text in texts]


def _build_entity_doc(nlp: Language, text: LabelledText, report: AlignmentReport) -> Doc:
    doc = nlp.make_doc(text.text)
    unaligned: set[int] = set()
    spans = [
        Span(doc, aligned.start, aligned.end, span["label"])
        for span in text.spans
        if (aligned := align_span(doc, span["start"], span["end"], text.location, report, unaligned)) is not None
    ]
    entities = filter_spans(spans)
    entity_ids = set(map(id, entities))
    for span in spans:
        if id(span) not in entity_ids:
            report.add_finding("overlapping", text.location, f"{span.start_char}-{span.end_char} {span.text!r}")
    unaligned -= {token.i for entity in entities for token in entity}
    doc.set_ents(entities, missing=[doc[index : index + 1] for index in sorted(unaligned)], default="outside")
    return doc


def _build_opinion_doc(nlp: Language, text: LabelledText, report: AlignmentReport, *, has_opinion_words: bool) -> Doc:
    doc = nlp.make_doc(text.text)
    annotations = []
    unaligned: set[int] = set()
    for span in text.spans:
        aspect = align_span(doc, span["start"], span["end"], text.location, report, unaligned)
        opinion = aspect if span["implicit"] else None
        if span["opinion"] and not span["implicit"]:
            opinion = align_span(doc, span["opinion"][0], span["opinion"][1], text.location, report, unaligned)
        if aspect is not None:
            opinion_start, opinion_end = (opinion.start, opinion.end) if opinion is not None else (None, None)
            labels = span["implicit"], span["polarity"], span["category"]
            annotations.append(OpinionAnnotation(aspect.start, aspect.end, opinion_start, opinion_end, *labels))
    set_opinions(doc, list(dict.fromkeys(annotations)))
    doc.user_data.update({LACKS_OPINION_WORDS_KEY: not has_opinion_words, UNALIGNED_TOKENS_KEY: sorted(unaligned)})
    return doc
