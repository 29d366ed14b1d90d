"""An on-disk cache of one result per distinct text, so that only new texts are predicted and a killed run resumes."""

import time
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from tagscout.arrays import CACHE_DTYPE
from tagscout.constants import PROGRESS_OPTIONS
from tagscout.inference.backends.base import Backend, Predictor
from tagscout.storage.files import create_temporary_path, remove_path, write_atomically
from tagscout.storage.hashing import hash_text
from tagscout.storage.parquet import ROW_BATCH_SIZE, write_parquet

# Lazy, because `read_results` and `replace_results` need no DuckDB.
lazy from tagscout.storage.database import Database, quote_path, write_query

TEXT_BATCH_SIZE = 256
# A killed run loses at most this much work.
FLUSH_INTERVAL_SECONDS = 10
# The cache is compacted if it exceeds either limit. Stale results are those of texts that no longer exist.
MAX_PART_COUNT = 200
MAX_STALE_FRACTION = 0.2


@dataclass(frozen=True)
class PredictionCache:
    root: Path
    # Must change with anything that changes a result: the model and the predictor's code.
    version: str

    @property
    def digest(self) -> str:
        return hash_text(self.version)

    @property
    def directory(self) -> Path:
        return self.root / self.digest

    @property
    def part_glob(self) -> Path:
        return self.directory / "part-*"

    def refresh(self, database: Database, query: str, predictor: Predictor, backend: Backend) -> int:
        """Create the view `results` (key, result) for the rows of `query` (key, text), and return the miss count."""
        schema = pa.schema({"key": pa.binary(), "result": predictor.result_type})
        if not any(self.directory.glob("part-*")):
            self._write_part(schema.empty_table())
        database.execute(f"CREATE OR REPLACE VIEW results AS FROM read_parquet({quote_path(self.part_glob)})")
        with create_temporary_path(self.root / "new") as misses_path:
            write_query(database, f"SELECT key, text FROM ({query}) ANTI JOIN results USING (key)", misses_path)
            # Row numbers are aggregated instead of texts, so that a million rows fit in memory.
            misses = f"read_parquet({quote_path(misses_path)}, file_row_number = true)"
            first_rows = f"SELECT min(file_row_number) FROM {misses} GROUP BY key"
            [(miss_count,)] = database.execute(f"SELECT count(*) FROM ({first_rows})").fetchall()
            texts = database.sql(f"SELECT key, text FROM {misses} WHERE file_row_number IN ({first_rows})")
            results = backend.map(predictor, texts.to_arrow_reader(TEXT_BATCH_SIZE)) if miss_count else ()
            with tqdm(desc="Predicting", total=miss_count, unit="text", **PROGRESS_OPTIONS) as progress:
                for batches in _group_by_flush_interval(results):
                    self._write_part(pa.Table.from_batches([batch.cast(schema) for batch in batches]))
                    progress.update(sum(map(len, batches)))
        self._compact_parts(database, query)
        self.remove_earlier_versions()
        return int(miss_count)

    def read_results(self) -> dict[Any, Any]:
        """Return all cached results by key, for a caller that does not know its texts in advance."""
        results: dict[Any, Any] = {}
        for path in self.directory.glob("part-*"):
            with pq.ParquetFile(path) as file:
                results.update(zip(*file.read().to_pydict().values(), strict=True))
        return results

    def replace_results(self, batches: pa.RecordBatchReader) -> None:
        """Atomically replace the cached results of this version with the rows (key, result) of `batches`."""
        with write_atomically(self.directory) as temporary_path:
            write_parquet(temporary_path / "part-all.parquet", batches.schema, batches)

    def remove_earlier_versions(self) -> None:
        """Call this only when this version is complete, so that a failed step loses no result."""
        for path in set(self.root.iterdir()) - {self.directory}:
            remove_path(path)

    def _write_part(self, results: pa.Table) -> None:
        with write_atomically(self.directory / f"part-{uuid.uuid4().hex}.parquet") as temporary_path:
            pq.write_table(results, temporary_path, compression="zstd", row_group_size=ROW_BATCH_SIZE)

    def _compact_parts(self, database: Database, query: str) -> None:
        live_results = f"FROM results SEMI JOIN ({query}) USING (key)"
        counts = database.execute(f"SELECT count(*), (SELECT count(*) FROM results) {live_results}")
        [(live_count, total_count)], part_count = counts.fetchall(), len(list(self.directory.glob("part-*")))
        if live_count < (1 - MAX_STALE_FRACTION) * total_count or part_count > MAX_PART_COUNT:
            self.replace_results(database.sql(live_results).to_arrow_reader(ROW_BATCH_SIZE))


def decode_vectors(results: Iterable[bytes], width: int) -> np.ndarray:
    """Return a matrix with one row for each of `results`, which are the bytes of `CACHE_DTYPE` vectors."""
    return np.frombuffer(b"".join(results), CACHE_DTYPE).reshape(-1, width)


def _group_by_flush_interval(batches: Iterable[pa.RecordBatch]) -> Iterator[list[pa.RecordBatch]]:
    group, start_time = [], time.monotonic()
    for batch in batches:
        group.append(batch)
        if time.monotonic() - start_time > FLUSH_INTERVAL_SECONDS:
            yield group
            group, start_time = [], time.monotonic()
    if group:
        yield group
