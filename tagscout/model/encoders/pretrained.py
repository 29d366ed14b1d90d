"""Locates a pretrained encoder's files: in a local directory, in the model hub's cache, or on the hub."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy import huggingface_hub

from tagscout.errors import InputError
from tagscout.model.encoders.compatibility import POOLING_FILE, POOLING_FILES, check_architecture, check_mean_pooling
from tagscout.storage.hashing import format_file_digests
from tagscout.storage.urls import redact_url

logger = logging.getLogger(__name__)

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENCODER_FILES = ["config.json", "tokenizer.json", "model.safetensors"]
# These share one architecture and the same weight names. The last two offset positions by the padding id + 1.
MODEL_TYPES = ("bert", "roberta", "xlm-roberta")
URL_PATTERN = re.compile(r"\w+://\S+")
TOKEN_PATTERN = re.compile(r"(?<=Bearer )[^'\"\n]+|\bhf_[A-Za-z0-9]{20,}")


@dataclass(frozen=True, kw_only=True)
class PretrainedEncoder:
    name: str
    revision: str | None
    directory: Path

    @property
    def version(self) -> str:
        """The hub revision, or else the digests of the files."""
        return self.revision or format_file_digests(self.directory, [self.directory / file for file in ENCODER_FILES])

    @property
    def config(self) -> dict[str, Any]:
        return dict(json.loads((self.directory / "config.json").read_bytes()))


def locate_encoder(name: str, revision: str | None = None) -> PretrainedEncoder:
    """Return the encoder `name`, which is a directory or a model hub id, and download it if it is not cached."""
    if Path(name).is_dir():
        encoder = PretrainedEncoder(name=str(Path(name).resolve()), revision=None, directory=Path(name))
    elif _get_offline_directory(name).is_dir():
        encoder = PretrainedEncoder(name=name, revision=None, directory=_get_offline_directory(name))
    else:
        directory = _fetch_snapshot(name, revision)
        encoder = PretrainedEncoder(name=name, revision=directory.name, directory=directory)
    if missing_files := _list_missing_files(encoder.directory):
        raise InputError(f"{name}: the encoder has no {', '.join(missing_files)}. It needs {', '.join(ENCODER_FILES)}.")
    if (model_type := encoder.config.get("model_type")) not in MODEL_TYPES:
        raise InputError(f"{name}: model_type is {model_type}. Choose an encoder of type {', '.join(MODEL_TYPES)}.")
    return encoder


def locate_sentence_encoder(name: str) -> PretrainedEncoder:
    """Return `locate_encoder(name)`, or raise InputError if its architecture or its pooling is not supported."""
    encoder = locate_encoder(name)
    check_architecture(encoder.directory)
    # The default encoder is known to use mean pooling, so a cached copy needs no network.
    is_pooling_known = name == DEFAULT_ENCODER or (encoder.directory / POOLING_FILE).is_file()
    if encoder.revision and not is_pooling_known:
        with _report_download_errors(name, [*ENCODER_FILES, *POOLING_FILES]):
            huggingface_hub.snapshot_download(name, revision=encoder.revision, allow_patterns=list(POOLING_FILES))
    check_mean_pooling(encoder.directory)
    return encoder


def _get_offline_directory(name: str) -> Path:
    return Path("encoders", Path(name).name)


def _list_missing_files(directory: Path) -> list[str]:
    return [file for file in ENCODER_FILES if not (directory / file).is_file()]


def _fetch_snapshot(name: str, revision: str | None) -> Path:
    with _report_download_errors(name, ENCODER_FILES):
        cached_path = huggingface_hub.try_to_load_from_cache(name, ENCODER_FILES[0], revision=revision)
        if isinstance(cached_path, str) and not _list_missing_files(Path(cached_path).parent):
            return Path(cached_path).parent
        logger.info("Downloading the encoder %s to the model hub's cache.", name)
        return Path(huggingface_hub.snapshot_download(name, revision=revision, allow_patterns=ENCODER_FILES))


@contextmanager
def _report_download_errors(name: str, filenames: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client propagates the exceptions of its dependencies.
        # Not chained, because a traceback would print the causes without redaction.
        raise InputError(
            f"The encoder '{name}' is not a directory, is not fully cached and could not be downloaded.\n"
            f"{_format_causes(error)}\n"
            f"On a machine with a network, download {', '.join(filenames)} from https://huggingface.co/{name}. "
            f"Put them in {_get_offline_directory(name).resolve()}"
        ) from None


def _format_causes(error: BaseException | None) -> str:
    """Return one line for `error` and for each of its causes, without access tokens or the credentials in URLs."""
    lines = []
    while error:
        lines.append(f"Cause: {type(error).__name__}: {' '.join(str(error).split())}")
        error = error.__cause__
    text = URL_PATTERN.sub(lambda match: redact_url(match[0]), "\n".join(dict.fromkeys(lines)))
    return TOKEN_PATTERN.sub("[redacted]", text)
