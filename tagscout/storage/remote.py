"""Access to an fsspec URL. Its errors are raised as `InputError`, with credentials removed from the message."""

import errno
import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from fsspec.core import url_to_fs

from tagscout.errors import InputError
from tagscout.storage.urls import redact_url

# The fields of a listing that change when a file does, as the various file systems name them, most reliable first.
VERSION_FIELDS = ("ETag", "etag", "mtime", "LastModified", "last_modified", "modify", "modificationTime")
PACKAGES_BY_SCHEME = {"s3": "s3fs", "s3a": "s3fs"}


class Remote:
    """Paths are relative to the URL, with / between their parts."""

    def __init__(self, url: str) -> None:
        self.name = redact_url(url).rstrip("/")
        scheme = url.partition("://")[0]
        with self._translate_errors():
            try:
                self.fs, self.root = url_to_fs(url, use_listings_cache=False, skip_instance_cache=True)
            except ImportError as error:
                advice = (
                    f'Run: pip install "{PACKAGES_BY_SCHEME[scheme]}"' if scheme in PACKAGES_BY_SCHEME else str(error)
                )
                raise InputError(f"{self.name} needs a package that is not installed. {advice}") from None
        # The asynchronous file systems are the object stores, where `makedirs` would create a misspelled bucket.
        self.has_directories = not self.fs.async_impl

    def list_directories(self) -> list[str]:
        with self._translate_errors():
            entries = self.fs.ls(self.root, detail=True)
        return sorted(posixpath.basename(entry["name"].rstrip("/")) for entry in entries if entry["type"] != "file")

    def list_file_versions(self, directory: str, *, missing_ok: bool = False) -> dict[str, str | None]:
        """Return the version of each file below `directory`, by path. It is None if the file system has none."""
        # By default, fsspec treats a directory that cannot be listed as empty.
        options = {"on_error": "raise"} if self.has_directories else {}
        with self._translate_errors(directory), suppress(FileNotFoundError) if missing_ok else nullcontext():
            entries = self.fs.find(self._resolve_path(directory), detail=True, **options)
            prefix_length = len(self._resolve_path(""))
            return {
                path[prefix_length:].lstrip("/"): _get_file_version(info)
                for path, info in entries.items()
                if not path.endswith("/")
            }
        return {}

    def read_bytes(self, path: str) -> bytes | None:
        with self._translate_errors(path), suppress(FileNotFoundError):
            return bytes(self.fs.cat_file(self._resolve_path(path)))
        return None

    def download_files(self, targets: Mapping[str, Path]) -> None:
        with self._translate_errors(posixpath.commonpath(targets)):
            self.fs.get([self._resolve_path(path) for path in targets], [str(target) for target in targets.values()])

    def download_root(self, target: Path) -> None:
        """Download the file or directory at the URL itself to `target`."""
        with self._translate_errors():
            self.fs.get(self.root, str(target), recursive=True)

    def upload_file(self, source: Path, path: str) -> None:
        with self._translate_errors(path):
            self.fs.put_file(str(source), self._prepare_target(path))

    def move_file(self, source: str, path: str) -> None:
        """Move `source` to `path` atomically. An upload is atomic only on an object store."""
        with self._translate_errors(path):
            self.fs.mv(self._resolve_path(source), self._prepare_target(path))

    def remove_file(self, path: str) -> None:
        with self._translate_errors(path):
            self.fs.rm_file(self._resolve_path(path))

    def _resolve_path(self, path: str) -> str:
        return posixpath.join(self.root, path).rstrip("/")

    def _prepare_target(self, path: str) -> str:
        if self.has_directories:
            self.fs.makedirs(posixpath.dirname(self._resolve_path(path)), exist_ok=True)
        return self._resolve_path(path)

    @contextmanager
    def _translate_errors(self, path: str = "") -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # Each file system has its own errors, whose text may quote a credential.
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise OSError(error.errno, "no space left") from None
            raise InputError(f"{posixpath.join(self.name, path).rstrip('/')} {_describe_error(error)}") from None


def _describe_error(error: Exception) -> str:
    error_name = type(error).__name__
    if isinstance(error, FileNotFoundError):
        return "does not exist. Check the URL, and that its bucket exists."
    if isinstance(error, PermissionError) or "Credential" in error_name or "Authentication" in error_name:
        return f"refused access ({error_name}). Check the credentials in the environment, and their permissions."
    return f"cannot be reached ({error_name}). Check the URL, the endpoint and the network, and run again."


def _get_file_version(info: dict[str, Any]) -> str | None:
    return next((f"{info['size']} {info[field]}" for field in VERSION_FIELDS if info.get(field)), None)
