"""Read one language's inputs into clean tables."""

lazy from tagscout.inputs.tables import read_language
lazy from tagscout.project.variables import parse_boolean


def main(lang: str, date_order: str = "auto", allow_shrink: str = "false") -> None:
    read_language(lang, date_order, allow_shrink=parse_boolean("allow_shrink", allow_shrink))
