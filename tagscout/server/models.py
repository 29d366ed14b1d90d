"""The models and results that the API serves. Each is reloaded when a run replaces its files."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

from tagscout.constants import INTERESTS, OPINIONS
from tagscout.errors import InputError
from tagscout.highlight.reviews import ReviewGuide
from tagscout.inference.batching import Row
from tagscout.inference.mentions import predict_mentions
from tagscout.inference.opinions import predict_opinions
from tagscout.inputs.language_directories import find_language_directories, read_sources
from tagscout.model.pipeline import load_pipeline
from tagscout.paths import Paths
from tagscout.resources import LEXICON, NEGATION, get_extension_path
from tagscout.tag.scorer import UNUSED_MARKER
from tagscout.tag.tagger import ProductTagger

logger = logging.getLogger(__name__)

type TextPredictor = Callable[[Sequence[str]], list[list[Row]]]
# The inode, size and modification time of each file, or None where it is missing.
type FileVersions = list[tuple[int, int, int] | None]

# A directory is absent between the two renames that replace it, and its digest is written after them.
RETRY_COUNT, RETRY_DELAY_SECONDS = 10, 0.05


@dataclass(frozen=True, kw_only=True)
class Models:
    """Where a job is off or has not run, its field holds the error that says what to do."""

    interests: TextPredictor | InputError
    opinions: TextPredictor | InputError
    tags: ProductTagger | InputError
    highlights: ReviewGuide | InputError


class ReloadingModel[Model]:
    """The result of `load`, which is called again whenever one of `watched_paths` has changed."""

    def __init__(self, load: Callable[[], Model], *watched_paths: Path) -> None:
        self._load, self._watched_paths = load, watched_paths
        self._versions: FileVersions | None = None
        self._model: Model | InputError = InputError("The model is not loaded.")

    def get_model(self) -> Model | InputError:
        if self._read_versions() != self._versions:
            self._reload()
        return self._model

    def _reload(self) -> None:
        was_served = not isinstance(self._model, InputError)
        for _ in range(RETRY_COUNT):
            self._versions = self._read_versions()
            self._model = self._try_loading()
            has_failed = isinstance(self._model, InputError)
            # Files that changed during the load may have been read half old and half new.
            if self._versions == self._read_versions() and not (has_failed and was_served):
                break
            time.sleep(RETRY_DELAY_SECONDS)
        if has_failed:
            logger.info(f"  Not served: {self._model}")

    def _try_loading(self) -> Model | InputError:
        try:
            return self._load()
        except InputError as error:
            return error
        # spaCy, torch, NumPy and safetensors each have their own exceptions for a file that is gone or incomplete.
        except Exception as error:
            return InputError(f"Cannot load {self._watched_paths[0]} ({error!r}). Run `spacy project run all`.")

    def _read_versions(self) -> FileVersions:
        return list(map(_read_file_version, self._watched_paths))


class ModelStore(Mapping[str, Models]):
    """The current models of each language that has an input directory. It is not thread-safe.

    `requested_languages` restricts the languages, unless it is None.
    """

    def __init__(self, requested_languages: Sequence[str] | None = None) -> None:
        self._requested_languages = requested_languages
        self._by_language: dict[str, dict[str, ReloadingModel]] = {}

    def __getitem__(self, lang: str) -> Models:
        directories = self._find_directories()
        self._by_language = {code: models for code, models in self._by_language.items() if code in directories}
        if set(read_sources(lang).values()) - {directories[lang]}:
            error = InputError(
                f"The models and results for {lang} are from the sample, not from {directories[lang]}. "
                "Run `spacy project run all`."
            )
            return Models(**{job.name: error for job in fields(Models)})
        if lang not in self._by_language:
            logger.info(f"Loading the models for {lang}.")
            self._by_language[lang] = _watch_models(lang)
        return Models(**{job: model.get_model() for job, model in self._by_language[lang].items()})

    def __iter__(self) -> Iterator[str]:
        return iter(self._find_directories())

    def __len__(self) -> int:
        return len(self._find_directories())

    def load_all(self) -> None:
        for lang in self:
            self.get(lang)

    def _find_directories(self) -> dict[str, Path]:
        requested, directories = self._requested_languages, find_language_directories()
        return {lang: directory for lang, directory in directories.items() if requested is None or lang in requested}


def _watch_models(lang: str) -> dict[str, ReloadingModel]:
    paths = Paths(lang)
    tag_paths = paths.tag_model, paths.tag_model / UNUSED_MARKER, get_extension_path(paths.tables, NEGATION)
    highlight_paths = paths.highlights, paths.review_tags, get_extension_path(paths.tables, LEXICON)
    return {
        "interests": _watch_pipeline(Paths(lang, INTERESTS), predict_mentions),
        "opinions": _watch_pipeline(Paths(lang, OPINIONS), predict_opinions),
        "tags": ReloadingModel(partial(ProductTagger.load, lang), *tag_paths),
        "highlights": ReloadingModel(partial(ReviewGuide.load, lang), *highlight_paths),
    }


def _watch_pipeline(paths: Paths, predict: Callable[..., list[list[Row]]]) -> ReloadingModel[TextPredictor]:
    def load_predictor() -> TextPredictor:
        return partial(predict, load_pipeline(paths.get_current_model()))

    return ReloadingModel(load_predictor, paths.model, paths.model_digest)


def _read_file_version(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
