"""The `tagscout` command, which creates, extends and upgrades projects."""

from pathlib import Path
from typing import Annotated

import typer

from tagscout.command import acquire_project_lock, report_user_errors
lazy from tagscout.project.scaffold import create_language_directory, create_project
lazy from tagscout.project.split import split_export
lazy from tagscout.project.upgrade import upgrade_project
lazy from tagscout.storage.project_file import require_project

app = typer.Typer(
    help="Set up a Tagscout project.", add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True
)


@app.command("new")
def create_new_project(directory: Path) -> None:
    """Create a project in DIRECTORY."""
    create_project(directory)


@app.command()
def add_language(
    lang: Annotated[str, typer.Argument(help="A spaCy code, with an optional region: it, pt-BR.")],
) -> None:
    """Create assets/LANG with a header-only file for each input table."""
    create_language_directory(lang)


@app.command("split")
def split_export_file(
    export: Path,
    table: Annotated[str, typer.Option(help="products, reviews or texts. auto infers it from the file.")] = "auto",
    langs: Annotated[
        str, typer.Option(help="As en,de. all is the existing languages, or else those detected.")
    ] = "all",
) -> None:
    """Split the rows of a mixed-language EXPORT into the language directories."""
    split_export(export, table, langs)


@app.command("upgrade")
def upgrade_template() -> None:
    """Refresh this project's project.yml, scripts/ and configs/, keeping its settings, inputs and results."""
    require_project()
    with acquire_project_lock():
        upgrade_project()


def main() -> None:
    with report_user_errors():
        app()
