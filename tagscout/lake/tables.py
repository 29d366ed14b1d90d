"""A language's outputs as Parquet, with types that are the same in every run."""

from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path

import pyarrow as pa

from tagscout.highlight.results import Highlight
from tagscout.paths import Paths
from tagscout.storage.csv_files import read_csv
from tagscout.storage.database import Database, quote_path, write_query
from tagscout.storage.parquet import ROW_BATCH_SIZE, build_schema, write_parquet
from tagscout.storage.results import Json, iter_json_rows

PRODUCT_TAGS, CHANGES = "product_tags", "product_tag_changes"
PARTITION_COLUMNS = ("lang", "run")
# Any other CSV column is a string, which preserves ids such as 007.
NUMERIC_COLUMN_TYPES = {"score": pa.float64(), "count": pa.int64()}
HIGHLIGHT_SCHEMA = pa.schema([("product_id", pa.string()), ("rank", pa.int64()), *build_schema(Highlight)])
PRODUCT_TAG_COLUMNS = ("product_id", "tag", "tag_id")


def list_outputs(lang: str) -> dict[str, Path]:
    """Return the output files of `lang` by table name. A job that is off has none."""
    paths = Paths(lang)
    outputs = paths.mentions, paths.opinions, paths.candidates, paths.catalog, paths.tag_scores, paths.product_tags
    return {path.stem: path for path in (*outputs, paths.highlights, paths.review_tags) if path.exists()}


def convert_to_parquet(output: Path, directory: Path) -> Path:
    """Return `output` if it is a Parquet file, or else a converted copy in `directory`."""
    if output.suffix == ".parquet":
        return output
    target = directory / f"{output.stem}.parquet"
    if output.suffix == ".csv":
        _convert_csv(output, target)
    else:
        batches = batched(_iter_highlight_rows(output), ROW_BATCH_SIZE, strict=False)
        write_parquet(target, HIGHLIGHT_SCHEMA, (pa.Table.from_pylist(rows, HIGHLIGHT_SCHEMA) for rows in batches))
    return target


def _convert_csv(source: Path, target: Path) -> None:
    rows = read_csv(source)
    # The catalogue has user-defined columns, of any name and content.
    names = [f"{source.stem}_{name}" if name.lower() in PARTITION_COLUMNS else name for name in next(rows)]
    column_types = {} if source.stem == "catalog" else NUMERIC_COLUMN_TYPES
    schema = pa.schema([(name, column_types.get(name, pa.string())) for name in names])
    batches = batched(rows, ROW_BATCH_SIZE, strict=False)
    columns = (map(_build_string_array, zip(*batch, strict=True)) for batch in batches)
    write_parquet(target, schema, (pa.table(list(batch), names) for batch in columns))


def _build_string_array(cells: Iterable[str]) -> pa.Array:
    return pa.array([cell or None for cell in cells], pa.string())


def _iter_highlight_rows(source: Path) -> Iterator[Json]:
    for product in iter_json_rows(source):
        for rank, highlight in enumerate(product["highlights"], 1):
            yield highlight | {"product_id": product["product_id"], "rank": rank}


def write_changes(database: Database, previous: Path | None, current: Path | None, target: Path) -> dict[str, int]:
    """Write the product tags added and removed from `previous` to `current` to `target`, and return their counts."""
    empty_query = f"SELECT {', '.join(f'NULL::TEXT AS {name}' for name in PRODUCT_TAG_COLUMNS)} WHERE false"
    old, new = (
        f"SELECT {', '.join(PRODUCT_TAG_COLUMNS)} FROM read_parquet({quote_path(path)})" if path else empty_query
        for path in (previous, current)
    )
    queries = {"added": f"({new}) EXCEPT ({old})", "removed": f"({old}) EXCEPT ({new})"}
    changes = " UNION ALL ".join(f"SELECT *, '{change}' AS change FROM ({query})" for change, query in queries.items())
    write_query(database, f"FROM ({changes}) ORDER BY ALL", target)
    database.execute(f"SELECT change, count(*) FROM read_parquet({quote_path(target)}) GROUP BY ALL")
    return dict.fromkeys(queries, 0) | dict(database.fetchall())
