"""The per-user cache of base models, which all projects on a machine share.

A cache entry and a project's training/base/<task> have the same layout. Each has a manifest that holds the cache key
and the digest of every file, so that a stale, partial or damaged copy is never used.
"""

import logging
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from tagscout.errors import InputError
from tagscout.paths import BASE
from tagscout.storage.files import list_visible_files, write_atomically, write_text
from tagscout.storage.hashing import format_file_digests

logger = logging.getLogger(__name__)

CACHE_VARIABLE = "TAGSCOUT_CACHE_DIR"
BASE_MODEL, MANIFEST_FILE = "model-best", "trained.digest"
# Holds the key of the base that the current settings describe, whether or not it has been trained.
KEY_FILE = "model.digest"


def get_cache_directory() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("tagscout", appauthor=False)).expanduser() / "base"


def install_base(key: str, base_directory: Path, train: Callable[[], None]) -> None:
    """Install the base with `key` in `base_directory` and in the cache. If neither has it, `train` writes it there."""
    cache_entry = get_cache_directory() / key
    with ExitStack() as stack:
        # A cache that cannot be locked cannot be written either, which is reported below.
        with suppress(OSError):
            cache_entry.parent.mkdir(parents=True, exist_ok=True)
            _acquire_lock(FileLock(cache_entry.with_suffix(".lock")), stack)
        is_cached = _is_intact(cache_entry, key)
        if _is_intact(base_directory, key):
            logger.info(f"The base in {base_directory} is up to date.")
        elif is_cached:
            _copy_base(cache_entry, base_directory)
            logger.info(f"Copied the trained base from {cache_entry}.")
        else:
            train()
            write_text(base_directory / MANIFEST_FILE, _build_manifest(base_directory, key))
        if not is_cached:
            try:
                _copy_base(base_directory, cache_entry)
            except OSError as error:
                logger.warning(f"Cannot cache the base ({error}). Set {CACHE_VARIABLE} to a writable directory.")


def get_base_model(task: str) -> Path:
    """Return the directory of the project's base for `task`. A stale base raises `InputError`."""
    manifest, key_file = BASE / task / MANIFEST_FILE, BASE / task / KEY_FILE
    if not (manifest.exists() and key_file.exists() and _read_key(manifest) == _read_key(key_file)):
        raise InputError(f"{BASE / task} has no base model for the current settings. Run `spacy project run all`.")
    return BASE / task / BASE_MODEL


def _read_key(path: Path) -> bytes:
    return path.read_bytes().partition(b"\n")[0]


def _acquire_lock(lock: FileLock, stack: ExitStack) -> None:
    try:
        stack.enter_context(lock.acquire(blocking=False))
    except Timeout:
        logger.info(f"Waiting for another project, which holds {lock.lock_file} while it trains the same base.")
        stack.enter_context(lock)


def _build_manifest(directory: Path, key: str) -> str:
    files = [
        path for path in list_visible_files(directory) if path not in (directory / MANIFEST_FILE, directory / KEY_FILE)
    ]
    return f"{key}\n{format_file_digests(directory, files)}"


def _is_intact(directory: Path, key: str) -> bool:
    try:
        return (directory / MANIFEST_FILE).read_bytes() == _build_manifest(directory, key).encode()
    except OSError:
        return False


def _copy_base(source_directory: Path, target_directory: Path) -> None:
    with write_atomically(target_directory) as temporary_directory:
        source_directory.copy(temporary_directory)
