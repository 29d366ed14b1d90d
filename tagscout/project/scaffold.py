"""Creates projects and language directories, without overwriting any file."""

import logging
from importlib.util import find_spec
from pathlib import Path
from shutil import copyfile

from tagscout.errors import InputError
from tagscout.inputs.columns import TABLES, format_header_line
from tagscout.inputs.language_directories import list_user_directories
from tagscout.paths import ASSETS, RESULT_DIRECTORIES, SAMPLE, STARTER
from tagscout.resources import BLOCKLIST, IRRELEVANT, LEXICON, NEGATION, list_bundled_languages
from tagscout.storage.code_digest import PACKAGE_DIRECTORY
from tagscout.storage.files import list_visible_files
from tagscout.storage.project_file import require_project
from tagscout.text.frequency import has_frequencies
from tagscout.text.languages import TOKENIZER_PACKAGES, describe_missing_tokenizer, get_language_name, get_spacy_code
from tagscout.text.lemmas import has_stemmer

logger = logging.getLogger(__name__)

# A wheel contains the template files in this directory. In a checkout they are beside the package.
TEMPLATE = PACKAGE_DIRECTORY / "template" if (PACKAGE_DIRECTORY / "template").is_dir() else PACKAGE_DIRECTORY.parent
TABLE_DESCRIPTIONS = {
    "catalog": "your tags, one a row, with aliases separated by |",
    "products": "an id, and a title or a description",
    "reviews": "a product_id and a text",
    "texts": "any other text, such as blog posts",
    "decisions": "later: accept, alias or reject for phrases in candidates.csv",
    "tag_examples": "a few products for each tag that their text does not name, such as Romantic",
    "tag_checks": "later: yes or no for the pairs in tag_sample.csv",
    "tag_cutoffs": "later: a score from 0 to 1 for any tag whose cutoff you want to set yourself",
}
MISSING_RESOURCE_EFFECTS = {
    BLOCKLIST: "no phrase is blocked",
    IRRELEVANT: "phrases about logistics and prices are proposed as tags",
    NEGATION: "a negated mention, as in 'no hiking', counts for its tag",
    LEXICON: "highlights infer their word order and synonyms from the reviews",
}


def list_template_files(*directories: str | Path) -> list[Path]:
    """Return the files in the template's `directories`, relative to a project's root."""
    files = (file for directory in directories for file in list_visible_files(TEMPLATE / directory))
    return [file.relative_to(TEMPLATE) for file in files if file.suffix != ".pyc"]


def create_project(directory: Path) -> None:
    names = [Path("project.yml"), Path(".gitignore"), *list_template_files("configs", "scripts", STARTER, SAMPLE)]
    copies = {directory / name: TEMPLATE / name for name in names}
    copies[directory / "README.md"] = Path(__file__).with_name("new_project_readme.md")
    conflicts = [path for path in copies if path.exists() or path.is_symlink()]
    conflicts += {parent for path in copies for parent in path.parents if parent.is_file()}
    if conflicts:
        raise InputError(f"{conflicts[0]} already exists, so nothing was written. Choose another directory.")
    for path, source in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        copyfile(source, path)
    for result_directory in RESULT_DIRECTORIES:
        (directory / result_directory).mkdir(exist_ok=True)
        (directory / result_directory / ".gitkeep").touch()
    logger.info(f"Created a project in {directory}. Next:\n  cd {directory}")
    logger.info("  spacy project run all      # on the sample\n  tagscout add-language en   # for your own data")


def create_language_directory(lang: str) -> None:
    """Create the directory of `lang`, with a header-only CSV file for each table that it lacks."""
    require_project()
    notes, directory, is_first_language = list_language_limitations(lang), ASSETS / lang, not list_user_directories()
    directory.mkdir(parents=True, exist_ok=True)
    existing_names = {path.stem.casefold() for path in directory.iterdir()}
    logger.info(f"Fill in these files in {directory}, or save your own there under these names, as in products.xlsx.")
    for name, table in TABLES.items():
        if name not in existing_names:
            (directory / f"{name}.csv").write_bytes(format_header_line(table))
        logger.info(f"  {name}: {'already exists, unchanged' if name in existing_names else TABLE_DESCRIPTIONS[name]}")
    logger.info("A table can be .csv, .tsv, .jsonl, .parquet or .xlsx. Map other column names with vars.columns.")
    logger.info("All are optional: any text is enough. Then: spacy project run check, and spacy project run all")
    if is_first_language:
        notes.append("The sample is no longer used, now that there is a language directory.")
    if not can_tokenize(lang):
        notes.append(describe_missing_tokenizer(get_spacy_code(lang)))
    for note in notes:
        logger.info(f"Note: {note}")


def can_tokenize(lang: str) -> bool:
    packages = TOKENIZER_PACKAGES.get(get_spacy_code(lang), {})
    return all(find_spec(module) for module in packages)


def list_language_limitations(lang: str) -> list[str]:
    """Return one message for each resource that `lang` lacks, with its effect."""
    code = get_spacy_code(lang)
    name = get_language_name(code)
    notes = []
    if not has_stemmer(code):
        notes.append(f"{name} has no lemmas or stemmer here, so a tag matches only as it is spelled, not inflected.")
    if not has_frequencies(code):
        notes.append(
            f"{name} has no word frequencies here, so the spelling check is off, "
            "and a wrong language is detected only from the context of a phrase."
        )
    for resource, effect in MISSING_RESOURCE_EFFECTS.items():
        if code not in list_bundled_languages(resource) and not (ASSETS / lang / resource).exists():
            notes.append(f"{name} has no bundled {resource}, so {effect}. You can add {ASSETS / lang / resource}.")
    if not any(STARTER.glob(f"{code}*")):
        notes.append(f"{name} has no starter texts, so it relies on transfer from other languages.")
    return notes
