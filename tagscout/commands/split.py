"""Split a mixed-language export into the language directories."""

from pathlib import Path

lazy from tagscout.project.split import split_export


def main(export: Path, table: str = "auto", langs: str = "all") -> None:
    split_export(export, table, langs)
