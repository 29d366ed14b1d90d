"""SHA-256 digests of files, directories and strings."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from tagscout.storage.files import list_visible_files


def hash_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def format_file_digests(directory: Path, files: Iterable[Path] | None = None) -> str:
    """Return one line of digest and relative path for each of `files`, by default the visible files in `directory`.

    The result changes when a file is edited, added or renamed.
    """
    return "".join(
        f"{hash_file(path) if path.exists() else 'broken link'}  {path.relative_to(directory).as_posix()}\n"
        for path in (list_visible_files(directory) if files is None else files)
    )


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8")).hexdigest()[:16]
