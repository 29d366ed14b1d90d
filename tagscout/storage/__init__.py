"""Atomic writes, digests, and access to Parquet, CSV, DuckDB and remote file systems."""
