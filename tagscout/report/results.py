"""The languages and files that the report is made from."""

from dataclasses import dataclass
from pathlib import Path

from tagscout.constants import TASKS, TEXT_SOURCES
from tagscout.inference.provenance import has_current_predictions
from tagscout.inputs.language_directories import find_language_directories, has_tables_from
from tagscout.paths import BASE, Paths
from tagscout.storage.files import list_visible_files


@dataclass(frozen=True)
class ResultPaths(Paths):
    """The files of one language that the report reads. Any of them may be missing."""

    @property
    def products(self) -> Path:
        return self.tables / "products.parquet"

    @property
    def texts(self) -> list[Path]:
        return [self.tables / f"{source}.parquet" for source in TEXT_SOURCES]

    @property
    def curves(self) -> dict[str, Path]:
        """The task's learning curves, in the order of training."""
        curves = {
            "Base model, on the starter set": BASE / self.task / "curve.jsonl",
            "This language": self.curve,
            "Efficiency model": self.efficiency_curve,
        }
        # A model that is no longer in use stays on disk with its curve.
        if (base_digest := BASE / self.task / "model.digest").exists() and not base_digest.stat().st_size:
            del curves["Base model, on the starter set"]
        if self.selection_digest.exists() and (model := self.get_selected_model()) and model.parent == self.training:
            del curves["Efficiency model"]
        return curves

    def list_outputs(self) -> list[Path]:
        files = [self.candidates, self.catalog, self.mentions, self.highlights, self.review_tags]
        files += [self.product_tags, self.suggested_tags, self.tag_sample, self.tag_sample_mentions, self.tag_metrics]
        return files + [Paths(self.lang, task).metrics for task in TASKS]


def find_reported_languages() -> dict[str, Path]:
    """Return the input directory of each language that has any result."""
    return {
        lang: directory
        for lang, directory in find_language_directories().items()
        if any(path.exists() for path in ResultPaths(lang).list_outputs())
    }


def list_outdated_languages() -> list[str]:
    """Return the languages whose results are the sample's, or were made from other texts than their tables hold."""
    return [
        lang
        for lang, directory in find_reported_languages().items()
        if not (has_tables_from(directory) and all(has_current_predictions(lang, task) for task in TASKS))
    ]


def _list_language_sources(lang: str, directory: Path) -> list[Path]:
    tables = [path for path in sorted(directory.iterdir()) if path.stem.casefold() in ("decisions", "tag_checks")]
    choice_files = [file for table in tables for file in (list_visible_files(table) if table.is_dir() else [table])]
    paths = ResultPaths(lang)
    curves = [path for task in TASKS for path in ResultPaths(lang, task).curves.values()]
    return [path for path in (*paths.list_outputs(), *paths.texts, *curves, *choice_files) if path.is_file()]


def list_report_sources() -> list[Path]:
    """Return the existing files whose contents determine the report."""
    return [
        path
        for lang, directory in find_reported_languages().items()
        for path in _list_language_sources(lang, directory)
    ]
