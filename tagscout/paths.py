"""The paths in a project, relative to its root, which is every step's working directory."""

from dataclasses import dataclass
from pathlib import Path

from tagscout.constants import INTERESTS
from tagscout.errors import InputError

ASSETS = Path("assets")
SAMPLE = ASSETS / "sample"
STARTER = ASSETS / "starter"
CONFIGS = Path("configs")
STAMPS = Path("corpus/stamps")
STARTER_CORPUS = Path("corpus/starter")
BASE = Path("training/base")
STEP_RECORDS = Path("training/steps")
REPORT = Path("output/report.html")
LOGS = Path("logs")
# Held while a file in a language's directory is replaced.
SAVING_LOCK = LOGS / ".saving"
RESULT_DIRECTORIES = (Path("corpus"), Path("training"), Path("metrics"), Path("output"))
SPLITS = ("train", "dev", "test")


def list_subdirectories(directory: Path) -> list[Path]:
    return sorted(path for path in directory.glob("*") if path.is_dir() and not path.name.startswith((".", "_")))


@dataclass(frozen=True)
class PathTemplate:
    """A read-only attribute of `Paths`, whose value is `template` with `{lang}` and `{task}` filled in."""

    template: str

    def __get__(self, paths: Paths, owner: type) -> Path:
        return Path(self.template.format(lang=paths.lang, task=paths.task))


@dataclass(frozen=True)
class Paths:
    """The paths of the steps' outputs for `lang` and, where they differ by task, for `task`."""

    lang: str
    task: str = INTERESTS

    tables = PathTemplate("corpus/{lang}/tables")
    # Names the directory from which `tables` were read.
    source = PathTemplate("corpus/{lang}/tables/source.txt")
    gold = PathTemplate("corpus/{lang}/tables/gold-{task}.parquet")
    corpus = PathTemplate("corpus/{lang}/{task}")
    cache = PathTemplate("corpus/{lang}/cache")
    mention_cache = PathTemplate("corpus/{lang}/cache/mentions")
    # The model version and the catalogue names with which `mention_cache` was filled.
    mention_cache_state = PathTemplate("corpus/{lang}/cache/mentions.json")
    # Exists only while `mention_cache` is migrated to a changed catalogue, or if that was interrupted.
    name_match_cache = PathTemplate("corpus/{lang}/cache/affected")
    phrase_cache = PathTemplate("corpus/{lang}/cache/phrases")
    opinion_cache = PathTemplate("corpus/{lang}/cache/opinions")
    review_word_cache = PathTemplate("corpus/{lang}/cache/review-words")
    product_cache = PathTemplate("corpus/{lang}/cache/products")
    # These exist even while their job is off, since Weasel stops at a missing dependency.
    mentions_digest = PathTemplate("corpus/{lang}/mentions.digest")
    opinions_digest = PathTemplate("corpus/{lang}/opinions.digest")

    # Records the variables and the input directory with which the models were trained.
    variables = PathTemplate("training/{lang}/variables.json")
    training = PathTemplate("training/{lang}/{task}")
    model = PathTemplate("training/{lang}/{task}/model-best")
    model_digest = PathTemplate("training/{lang}/{task}/model.digest")
    # Its first line is the path of the profile's model. It is empty if the task is off.
    selection_digest = PathTemplate("training/{lang}/{task}/chosen.digest")
    tag_model = PathTemplate("training/{lang}/tags")
    wheels = PathTemplate("packages/{lang}")

    metrics = PathTemplate("metrics/{lang}/{task}.json")
    curve = PathTemplate("metrics/{lang}/{task}-curve.jsonl")
    efficiency_curve = PathTemplate("metrics/{lang}/{task}-efficiency-curve.jsonl")
    tag_metrics = PathTemplate("metrics/{lang}/tags.json")

    output = PathTemplate("output/{lang}")
    mentions = PathTemplate("output/{lang}/mentions.parquet")
    opinions = PathTemplate("output/{lang}/opinions.parquet")
    highlights = PathTemplate("output/{lang}/highlights.jsonl")
    review_tags = PathTemplate("output/{lang}/review_tags.csv")
    candidates = PathTemplate("output/{lang}/candidates.csv")
    catalog = PathTemplate("output/{lang}/catalog.csv")
    tag_scores = PathTemplate("output/{lang}/tag_scores.parquet")
    product_tags = PathTemplate("output/{lang}/product_tags.csv")
    suggested_tags = PathTemplate("output/{lang}/suggested_tags.csv")
    tag_sample = PathTemplate("output/{lang}/tag_sample.csv")
    # The phrase that each reason in `tag_sample` quotes.
    tag_sample_mentions = PathTemplate("corpus/{lang}/tag_sample_mentions.csv")

    def has_model(self) -> bool:
        """Return whether `model` is in use. A task that is turned off keeps its last model, with an empty digest."""
        return self.model_digest.exists() and self.model_digest.stat().st_size > 0

    def get_current_model(self) -> Path:
        """Return `model`, or raise `InputError` if it is not in use."""
        if not self.has_model():
            raise InputError(
                f"{self.model}: there is no trained model. `spacy project run all` trains it, or logs why not."
            )
        return self.model

    def get_selected_model(self) -> Path | None:
        model_path = self.selection_digest.read_text(encoding="utf-8").partition("\n")[0]
        return Path(model_path) if model_path else None
