"""Atomic writes, and the listing and removal of files."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def remove_path(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def create_temporary_path(sibling: Path) -> Iterator[Path]:
    """Yield an unused path in the directory of `sibling`. Any file at that path is deleted before and after."""
    sibling.parent.mkdir(parents=True, exist_ok=True)
    path = sibling.with_name(f".{sibling.name}.partial")
    remove_path(path)
    try:
        yield path
    finally:
        remove_path(path)


@contextmanager
def write_atomically(target: Path) -> Iterator[Path]:
    """Yield a temporary path for a file or directory, which replaces `target` only if the block succeeds."""
    with create_temporary_path(target) as temporary_path:
        yield temporary_path
        if target.is_dir():
            # A rename cannot replace a non-empty directory.
            previous = target.with_name(f".{target.name}.previous")
            remove_path(previous)
            target.rename(previous)
            temporary_path.rename(target)
            remove_path(previous)
        else:
            temporary_path.replace(target)


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` atomically, unless the file already has that content."""
    data = text.encode("utf-8")
    if not path.is_file() or path.read_bytes() != data:
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(data)


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def list_visible_files(directory: Path) -> list[Path]:
    """Return the files below `directory`, sorted, except hidden files and Excel's lock files."""
    paths = (Path(parent, name) for parent, _, names in os.walk(directory, followlinks=True) for name in names)
    return sorted(
        path
        for path in paths
        if not any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(directory).parts)
    )
