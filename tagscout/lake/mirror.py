"""Mirrors the lake's language directories to assets/. Only fetched, unmodified files are replaced or deleted."""

import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from tagscout.errors import InputError
from tagscout.inputs.columns import is_scaffold
from tagscout.paths import ASSETS, SAVING_LOCK
from tagscout.storage.files import create_temporary_path, write_json
from tagscout.storage.hashing import hash_file
from tagscout.storage.remote import Remote
from tagscout.text.languages import is_language

logger = logging.getLogger(__name__)

# Not in corpus/, which may be deleted: without this file, every fetched file would count as the user's.
STATE_FILE = ASSETS / ".lake.json"
MAX_LOGGED_NAMES = 10


@dataclass(frozen=True)
class FetchedFile:
    version: str | None
    # Of the content as fetched. During a replacement it holds the old and the new one, in case the process is killed.
    digests: list[str]


type MirrorState = dict[str, FetchedFile]


def mirror_inputs(url: str) -> None:
    remote = Remote(url)
    versions, state = _list_remote_inputs(remote), _load_state()
    changed_names = [name for name, version in versions.items() if not _is_current(name, version, state)]
    missing_names = sorted(state.keys() - versions.keys())
    if not changed_names and not missing_names:
        return
    with create_temporary_path(ASSETS / "lake") as directory:
        # All files are downloaded before any is installed, so that a lost connection leaves the inputs unchanged.
        downloads = {
            name: directory / str(index) for index, name in enumerate(changed_names) if _is_replaceable(name, state)
        }
        if downloads:
            directory.mkdir()
            remote.download_files(downloads)
        # A curator may be saving a decision concurrently.
        with FileLock(SAVING_LOCK):
            removed_names = _remove_files(missing_names, state)
            downloads = {name: path for name, path in downloads.items() if _is_replaceable(name, state)}
            _install_files(downloads, versions, state)
    if downloads or removed_names:
        logger.info(f"Fetched {len(downloads):,} files from {remote.name}, and removed {len(removed_names):,}.")
    _log_conflicts(
        set(changed_names) - set(downloads),
        "was created or edited locally. To use the lake's version, delete it.",
    )
    _log_conflicts(
        set(missing_names) - set(removed_names), "was removed from the lake, but is kept because of local edits."
    )


def _list_remote_inputs(remote: Remote) -> dict[str, str | None]:
    directories = [name for name in remote.list_directories() if not name.startswith((".", "_"))]
    files = {
        name: version
        for lang in filter(is_language, directories)
        for name, version in remote.list_file_versions(lang).items()
    }
    inputs = {name: version for name, version in files.items() if _is_input(name)}
    if not inputs:
        # A wrong URL or an export in progress is far more likely than the intent to remove every input.
        raise InputError(f"{remote.name} has no language directory with files, such as en/. Check vars.lake_inputs.")
    if skipped_names := [name for name in directories if not is_language(name)]:
        listed_names = ", ".join(skipped_names[:MAX_LOGGED_NAMES])
        logger.info(f"Not fetched from {remote.name}, as they are not language codes: {listed_names}.")
    return inputs


def _is_input(name: str) -> bool:
    """Return False for Spark's and Hadoop's marker files, and for a key that would escape its directory."""
    parts = name.replace("\\", "/").split("/")
    return len(parts) > 1 and all(part and part[0] not in "._" and not part.endswith("_$folder$") for part in parts)


def _is_current(name: str, version: str | None, state: MirrorState) -> bool:
    return version is not None and name in state and state[name].version == version and (ASSETS / name).exists()


def _is_replaceable(name: str, state: MirrorState) -> bool:
    """Return whether the asset `name` can be overwritten or deleted without losing the user's data."""
    path = ASSETS / name
    if path.is_symlink() or path.is_dir():
        return False
    if not path.exists():
        return not any(parent.is_file() for parent in path.parents)
    return is_scaffold(path) or (name in state and hash_file(path) in state[name].digests)


def _remove_files(missing_names: list[str], state: MirrorState) -> list[str]:
    removed_names = [name for name in missing_names if _is_replaceable(name, state)]
    for name in removed_names:
        (ASSETS / name).unlink(missing_ok=True)
        # An empty directory would still count as a language, or as a second source of a table.
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (ASSETS / parent).rmdir()
    for name in missing_names:
        del state[name]
    return removed_names


def _install_files(downloads: dict[str, Path], versions: dict[str, str | None], state: MirrorState) -> None:
    digests = {name: hash_file(download_path) for name, download_path in downloads.items()}
    previous_digests = {name: state[name].digests for name in downloads if name in state}
    _save_state(
        state | {name: FetchedFile(None, [*previous_digests.get(name, []), digests[name]]) for name in downloads}
    )
    for name, download_path in downloads.items():
        (ASSETS / name).parent.mkdir(parents=True, exist_ok=True)
        download_path.replace(ASSETS / name)
    _save_state(state | {name: FetchedFile(versions[name], [digests[name]]) for name in downloads})


def _load_state() -> MirrorState:
    try:
        entries = json.loads(STATE_FILE.read_bytes()) if STATE_FILE.exists() else {}
        return {name: FetchedFile(**fields) for name, fields in entries.items()}
    except ValueError, TypeError, AttributeError:
        raise InputError(f"{STATE_FILE} is corrupt. Delete it and the files that came from the lake.") from None


def _save_state(state: MirrorState) -> None:
    write_json(STATE_FILE, {name: asdict(state[name]) for name in sorted(state)})


def _log_conflicts(names: Iterable[str], message: str) -> None:
    names = sorted(names)
    for name in names[:MAX_LOGGED_NAMES]:
        logger.warning(f"{ASSETS / name} {message}")
    if len(names) > MAX_LOGGED_NAMES:
        logger.warning(f"The same applies to {len(names) - MAX_LOGGED_NAMES:,} more files.")
