"""Publishes a new run to the lake for each language whose results are up to date and have changed."""

import logging
from importlib.metadata import version
from pathlib import Path

import pyarrow.parquet as pq

from tagscout.errors import InputError
from tagscout.inputs.language_directories import is_sample_in_use
from tagscout.inputs.shrinkage import count_table_rows, require_no_collapse
from tagscout.lake.provenance import compute_model_digests, find_outdated_reason, read_input_digests
from tagscout.lake.runs import Manifest, PublishedTable, RunStore, create_run_id, get_table_path
from tagscout.lake.tables import CHANGES, PRODUCT_TAGS, convert_to_parquet, list_outputs, write_changes
from tagscout.paths import Paths
from tagscout.storage.database import open_language_database
from tagscout.storage.files import create_temporary_path
from tagscout.storage.hashing import hash_file
from tagscout.storage.remote import Remote

logger = logging.getLogger(__name__)


def publish_languages(url: str, langs: list[str], *, after_run: bool, allow_shrink: bool = False) -> None:
    """Publish a new run of each of `langs` to `url`. One that is out of date or would lose data raises `InputError`.

    `after_run` is for `all` and `update`, which have just read the inputs. `allow_shrink` confirms that the inputs are
    far smaller than those of the last published run.
    """
    remote = Remote(url)
    stores = [RunStore(remote, lang) for lang in langs]
    for store in stores:
        store.finalize_staged_run()
    latest_manifests = {store.lang: store.load_latest_manifest() for store in stores}
    run, errors = create_run_id([manifest.run for manifest in latest_manifests.values() if manifest]), []
    for store in stores:
        try:
            _require_publishable(store, latest_manifests[store.lang], after_run=after_run, allow_shrink=allow_shrink)
        except InputError as error:
            errors.append(str(error))
        else:
            logger.info(_publish_language(store, run, latest_manifests[store.lang]))
    if errors:
        raise InputError("\n".join(errors))


def _require_publishable(store: RunStore, previous: Manifest | None, *, after_run: bool, allow_shrink: bool) -> None:
    prefix = f"{store.lang} is not published"
    if reason := find_outdated_reason(store.lang, check_inputs=not after_run):
        raise InputError(f"{prefix}: {reason}. Run `spacy project run update`.")
    if not previous:
        return
    if is_sample_in_use() and not previous.is_sample:
        raise InputError(
            f"{prefix}: these results are from the sample, but run {previous.run} at {store.remote.name} is from your "
            f"data. Restore assets/{store.lang}, or change vars.lake_outputs."
        )
    if not allow_shrink and not previous.is_sample:
        location = f"{prefix}. Since run {previous.run}"
        require_no_collapse(previous.input_rows, count_table_rows(Paths(store.lang).tables), location)


def _publish_language(store: RunStore, run: str, previous: Manifest | None) -> str:
    """Publish the outputs as `run`, unless they equal those of `previous`. Return a message for the log."""
    lang, outputs = store.lang, list_outputs(store.lang)
    digests = {path.name: hash_file(path) for path in outputs.values()}
    if previous and (previous.outputs, previous.is_sample) == (digests, is_sample_in_use()):
        return f"{lang} has not changed since run {previous.run}."
    with create_temporary_path(Paths(lang).tables.with_name("publish")) as directory:
        directory.mkdir()
        tables = {name: convert_to_parquet(path, directory) for name, path in outputs.items()}
        previous_tags = _download_previous_tags(store, previous, directory)
        tables[CHANGES] = directory / f"{CHANGES}.parquet"
        with open_language_database(Paths(lang).tables) as database:
            change_counts = write_changes(database, previous_tags, tables.get(PRODUCT_TAGS), tables[CHANGES])
        manifest = Manifest(
            lang=lang,
            run=run,
            previous=previous.run if previous else None,
            tagscout=version("tagscout"),
            models=compute_model_digests(lang),
            inputs=read_input_digests(lang),
            outputs=digests,
            tables={
                name: PublishedTable(get_table_path(name, lang, run), pq.read_metadata(file).num_rows)
                for name, file in tables.items()
            },
            product_tags=change_counts,
            is_sample=is_sample_in_use(),
            input_rows=count_table_rows(Paths(lang).tables),
        )
        store.commit_run(manifest, tables, directory)
    summary = f"{change_counts['added']:,} product tags added and {change_counts['removed']:,} removed"
    return f"Published {lang} to {store.remote.name} as run {run}: {len(tables)} tables, {summary}."


def _download_previous_tags(store: RunStore, previous: Manifest | None, directory: Path) -> Path | None:
    """Return a local copy of the product tags of `previous`, which another machine may have published."""
    if not previous or PRODUCT_TAGS not in previous.tables:
        return None
    path = previous.tables[PRODUCT_TAGS].path
    if path not in store.remote.list_file_versions(path.rpartition("/")[0], missing_ok=True):
        raise InputError(
            f"{store.remote.name}/{path} is missing, so the changes since that run are unknown. "
            f"Restore it, or delete {store.pointer_path} there to publish every tag as added."
        )
    store.remote.download_files({path: directory / "previous.parquet"})
    return directory / "previous.parquet"
