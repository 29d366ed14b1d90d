"""Loads a trained pipeline. Steps that import this module rerun when a component's code changes."""

from pathlib import Path

import spacy
from spacy.language import Language

from tagscout.errors import InputError
from tagscout.model.catalog_matcher import MATCHER_NAME
from tagscout.model.encoders.cnn import CnnEncoder
from tagscout.model.encoders.transformer import TransformerEncoder
from tagscout.model.entity_recognizer import EntityRecognizer
from tagscout.model.opinion_extractor import OpinionExtractor
from tagscout.text.japanese import enable_chunked_tokenization

__all__ = ["MATCHER_NAME", "CnnEncoder", "EntityRecognizer", "OpinionExtractor", "TransformerEncoder", "load_pipeline"]


def load_pipeline(path: Path) -> Language:
    if not (path / "config.cfg").exists():
        raise InputError(f"{path}: there is no trained model. Run `spacy project run all` to train it.")
    return enable_chunked_tokenization(spacy.load(path))
