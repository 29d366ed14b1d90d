from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from tagscout.inputs.directory import open_input_directory
from tagscout.inputs.tables import write_tables


@pytest.fixture
def read_inputs(write_inputs, tmp_path):
    """Return a function that reads `files`, and returns each table's rows and the warnings as attributes."""

    def read_files(files, lang="en", date_order="auto"):
        directory = open_input_directory(write_inputs(files, lang), {}, date_order)
        write_tables(directory, tmp_path / "tables")
        directory.diagnostics.raise_errors()
        tables = {path.stem: pq.read_table(path).to_pylist() for path in (tmp_path / "tables").glob("*.parquet")}
        return SimpleNamespace(**tables, warnings="\n".join(map(str, directory.diagnostics.warnings)))

    return read_files
