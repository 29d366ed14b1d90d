"""Commits a language's run to the lake, so that no reader sees a partial table.

An object store has no multi-file transaction, so all files are first uploaded to a staging directory. The run is
committed once its commit marker is there. Its files are then moved to their final paths, by the next publisher if this
one is killed. A visible table is therefore complete, and never rolled back. The `runs` table and the pointer move last.
"""

import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tagscout.errors import InputError
from tagscout.storage.files import write_json
from tagscout.storage.remote import Remote

FORMAT_VERSION = 1
RUN_ID_FORMAT = "%Y%m%dT%H%M%SZ"
RUNS, MANIFEST, PENDING_COMMIT, COMMIT = "runs", "manifest", "pending", "commit"


@dataclass(frozen=True)
class PublishedTable:
    path: str
    rows: int


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: int = FORMAT_VERSION
    lang: str
    run: str
    previous: str | None
    tagscout: str
    # SHA-256 digests: of each model, each input file, and each file in output/ that a table was made from.
    models: dict[str, str]
    inputs: dict[str, str]
    outputs: dict[str, str]
    tables: dict[str, PublishedTable]
    product_tags: dict[str, int]
    # Runs from version 0.2.0 lack these two. Such a run counts as made from the user's data.
    is_sample: bool = False
    input_rows: dict[str, int] = field(default_factory=dict)


def get_table_path(table: str, lang: str, run: str) -> str:
    return f"{table}/lang={lang}/run={run}/part-0.parquet"


def create_run_id(previous_ids: list[str]) -> str:
    """Return the current time as a run id that sorts after all of `previous_ids`, even if a clock was wrong."""
    lower_bounds = [
        datetime.strptime(run, RUN_ID_FORMAT).replace(tzinfo=UTC) + timedelta(seconds=1) for run in previous_ids
    ]
    return max([datetime.now(UTC), *lower_bounds]).strftime(RUN_ID_FORMAT)


@dataclass(frozen=True)
class RunStore:
    remote: Remote
    lang: str

    @property
    def pointer_path(self) -> str:
        return f"_latest/{self.lang}.json"

    def load_latest_manifest(self) -> Manifest | None:
        return self._load_manifest(self.pointer_path)

    def commit_run(self, manifest: Manifest, tables: dict[str, Path], directory: Path) -> None:
        """Stage, commit and finalize the run of `manifest`, with the files in `tables`. `directory` is temporary."""
        write_json(manifest_path := directory / "manifest.json", asdict(manifest))
        row = {"previous": [manifest.previous], "manifest": [manifest_path.read_text(encoding="utf-8")]}
        pq.write_table(pa.table(row, pa.schema(dict.fromkeys(row, pa.string()))), directory / "runs.parquet")
        files = tables | {RUNS: directory / "runs.parquet", MANIFEST: manifest_path, PENDING_COMMIT: manifest_path}
        for name, file in files.items():
            self.remote.upload_file(file, self._get_staging_path(name))
        self.remote.move_file(self._get_staging_path(PENDING_COMMIT), self._get_staging_path(COMMIT))
        self.finalize_staged_run()

    def finalize_staged_run(self) -> None:
        """Move the staged files of a committed run to their final paths, and delete those of an uncommitted one."""
        staged = set(self.remote.list_file_versions(self._get_staging_path(""), missing_ok=True))
        if self._get_staging_path(COMMIT) in staged and (
            manifest := self._load_manifest(self._get_staging_path(COMMIT))
        ):
            targets = {name: get_table_path(name, self.lang, manifest.run) for name in (*manifest.tables, RUNS)}
            targets |= {MANIFEST: f"_manifests/{self.lang}/{manifest.run}.json", COMMIT: self.pointer_path}
            for name, target in targets.items():
                if self._get_staging_path(name) in staged:
                    self.remote.move_file(self._get_staging_path(name), target)
                    staged.remove(self._get_staging_path(name))
        for path in staged:
            self.remote.remove_file(path)

    def _get_staging_path(self, name: str) -> str:
        """Return a path without a suffix, so that a reader's **/*.parquet does not match it."""
        return f"_staging/{self.lang}/{name}"

    def _load_manifest(self, path: str) -> Manifest | None:
        if (content := self.remote.read_bytes(path)) is None:
            return None
        location = f"{self.remote.name}/{path}"
        try:
            fields = json.loads(content)
            if fields["format"] != FORMAT_VERSION:
                raise InputError(
                    f"{location}: written in format {fields['format']}, not {FORMAT_VERSION}. Upgrade tagscout."
                )
            return Manifest(
                **fields | {"tables": {name: PublishedTable(**table) for name, table in fields["tables"].items()}}
            )
        except ValueError, KeyError, TypeError:
            raise InputError(
                f"{location} is not a manifest. Copy the newest in _manifests/{self.lang} over it."
            ) from None
