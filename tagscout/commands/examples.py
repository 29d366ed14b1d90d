"""Collect the tag examples of all languages in one file, from which each language also learns."""

lazy from tagscout.inputs.language_directories import find_language_directories, has_tables_from
lazy from tagscout.storage.parquet import write_records
lazy from tagscout.tag.examples import SHARED_EXAMPLES_PATH, SharedExample, iter_shared_examples


def main() -> None:
    langs = [lang for lang, directory in find_language_directories().items() if has_tables_from(directory)]
    examples = (example for lang in langs for example in iter_shared_examples(lang))
    write_records(SHARED_EXAMPLES_PATH, SharedExample, examples)
