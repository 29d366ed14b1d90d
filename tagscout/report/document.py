"""The report page: one HTML file that embeds every language's results, the ES modules and the stylesheets."""

import base64
import hashlib
import json
import logging
from collections.abc import Collection
from pathlib import Path
from string import Template

from tagscout.constants import TASKS
from tagscout.feedback.saved import load_saved_feedback
from tagscout.inputs.tables import open_language
from tagscout.paths import REPORT, SAMPLE
from tagscout.report.candidates import build_candidate_view
from tagscout.report.products import build_product_view
from tagscout.report.results import ResultPaths, find_reported_languages
from tagscout.report.tags import build_tag_view
from tagscout.storage.files import write_text
from tagscout.storage.results import Json, iter_csv_rows, iter_json_rows, read_json
from tagscout.text.languages import get_language_name, get_spacy_code

logger = logging.getLogger(__name__)

PAGE_DIRECTORY = Path(__file__).parent / "page"
# In cascade order.
STYLESHEETS = ("base.css", "layout.css", "views.css")
# The server fills in `content` with the project's ID, which makes the page upload choices to it.
SERVER_MARK = '<meta name="tagscout-server" content="">'
# Occurs in a page that has the sample's results. User text cannot contain it, because JSON escapes the quotes.
SAMPLE_MARK = '"is_sample":true'


def make_report(outdated_langs: Collection[str] = ()) -> None:
    """Write the page for every language that has results, except `outdated_langs`."""
    if outdated_langs:
        logger.warning(f"The page omits {', '.join(outdated_langs)}, whose results are older than the inputs.")
    languages = {
        lang: load_language_data(lang, directory)
        for lang, directory in find_reported_languages().items()
        if lang not in outdated_langs
    }
    write_text(REPORT, render_page(languages))
    language_summary = ", ".join(languages) or "no language has results yet: run `spacy project run all`"
    logger.info(f"Wrote {REPORT} ({language_summary}; {REPORT.stat().st_size / 1e6:.1f} MB).")


def load_language_data(lang: str, directory: Path) -> Json:
    paths, choices = ResultPaths(lang), load_saved_feedback(open_language(lang))
    decisions = {key: row["decision"] for key, row in choices["decisions"].items()}
    code = get_spacy_code(lang)
    return {
        "name": get_language_name(code) + ("" if lang == code else f" ({lang})"),
        "folder": directory.as_posix(),
        "is_sample": directory.parent == SAMPLE,
        "catalog": [[row["tag"], row.get("group", "")] for row in iter_csv_rows(paths.catalog, "tag")],
        "saved": choices,
        "candidates": build_candidate_view(paths, decisions),
        "tags": build_tag_view(paths),
        "products": build_product_view(paths),
        "models": {task: _load_model_data(ResultPaths(lang, task)) for task in TASKS},
    }


def _load_model_data(paths: ResultPaths) -> Json | None:
    if not (metrics := read_json(paths.metrics)):
        return None
    curves = {name: list(iter_json_rows(path)) for name, path in paths.curves.items()}
    return {"metrics": metrics, "curves": {name: points for name, points in curves.items() if points}}


def render_page(languages: dict[str, Json]) -> str:
    """Return the page's HTML. `languages` maps each language code to the result of `load_language_data`.

    Each language has its own JSON block, which the page parses on first use.
    """
    blocks = [_render_json_block("languages", {lang: data["name"] for lang, data in languages.items()})]
    blocks += [_render_json_block(f"data-{lang}", data) for lang, data in languages.items()]
    data_blocks = "\n".join(blocks)
    return Template(_read_source("index.html")).substitute(
        server_mark=SERVER_MARK,
        # Imported modules inherit a script's nonce, but not its hash. Embedded user text cannot contain its own
        # SHA-256 digest, so it cannot carry this nonce, and the page stays reproducible.
        nonce=hashlib.sha256(data_blocks.encode()).hexdigest(),
        style="\n".join(map(_read_source, STYLESHEETS)),
        chart_library=_read_source("vendor/chart.umd.min.js"),
        import_map=_build_import_map(),
        data_blocks=data_blocks,
    )


def _build_import_map() -> str:
    """Return an import map that resolves `#page/PATH` to a data: URL with the source of the module at PATH."""
    imports = {}
    for path in sorted(PAGE_DIRECTORY.rglob("[!.]*.js")):
        name = path.relative_to(PAGE_DIRECTORY).as_posix()
        if not name.startswith("vendor/"):
            # Stack traces and debuggers display sourceURL instead of the data: URL.
            source = f"{_read_source(name)}//# sourceURL=page/{name}"
            imports[f"#page/{name}"] = f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
    return json.dumps({"imports": imports})


def _read_source(name: str) -> str:
    return (PAGE_DIRECTORY / name).read_text(encoding="utf-8")


def _render_json_block(element_id: str, value: Json) -> str:
    # Escaping "<" prevents user text from closing the script element or opening an HTML comment in it.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" id="{element_id}">{text}</script>'
