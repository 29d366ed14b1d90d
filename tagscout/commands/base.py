"""Fine-tune the encoder on one task's starter set, jointly over its languages."""

import logging
from functools import partial
from pathlib import Path

lazy from thinc.api import Config

from tagscout.paths import BASE, STARTER_CORPUS
from tagscout.storage.files import write_text
from tagscout.storage.hashing import format_file_digests, hash_text
lazy from tagscout.model.corpus import read_docs
lazy from tagscout.model.device import use_gpu
lazy from tagscout.model.encoders.pretrained import locate_encoder
lazy from tagscout.storage.code_digest import hash_code
lazy from tagscout.training.base_cache import BASE_MODEL, KEY_FILE, install_base
lazy from tagscout.training.config import apply_corpus, apply_encoder, apply_schedule, read_config
lazy from tagscout.training.profiles import is_base_required
lazy from tagscout.training.trainer import run_training

logger = logging.getLogger(__name__)


def main(task: str, encoder: str, layers: int, profile: str = "accuracy", gpu: int = -1) -> None:
    use_gpu(gpu)
    base_directory, corpus_directory = BASE / task, STARTER_CORPUS / task
    docs = list(read_docs(corpus_directory / "train.spacy"))
    if not docs:
        logger.info(f"There is no starter set for {task}, so each language starts from the pretrained encoder.")
        write_text(base_directory / KEY_FILE, "")
        return
    config = apply_encoder(apply_corpus(read_config("base", task), corpus_directory), task, encoder, layers)
    config = apply_schedule(config, word_count=sum(map(len, docs)), epochs=config["budget"]["epochs"])
    key = _compute_cache_key(config, corpus_directory, encoder)
    if is_base_required(task, profile):
        train_base = partial(run_training, config, base_directory / BASE_MODEL, base_directory / "curve.jsonl")
        install_base(key, base_directory, train_base)
    else:
        logger.info(f"No language needs a base for {task} yet.")
    # The key, not the weights' digest, so that training the base for a new language does not rerun other languages.
    write_text(base_directory / KEY_FILE, f"{key}\n")


def _compute_cache_key(config: Config, corpus_directory: Path, encoder: str) -> str:
    """Return the digest of everything that a base depends on. The paths in `config` are the same in every project."""
    pretrained = locate_encoder(encoder)
    corpus_files = [corpus_directory / f"{split}.spacy" for split in ("train", "dev")]
    corpus_digests = format_file_digests(corpus_directory, corpus_files)
    # A saved model finds its embedding matrix by the encoder's name, so that is part of the key.
    parts = config.to_str(interpolate=False), corpus_digests, pretrained.name, pretrained.version
    return hash_text("\n".join([*parts, hash_code(Path(__file__))]))
