"""Downloads and verifies project.yml's assets. Weasel's `assets` exits 0 on a failed download or a wrong checksum."""

import hashlib
import logging
import subprocess
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from shutil import copyfile, copytree, ignore_patterns
from typing import Any

lazy from weasel.cli.assets import convert_asset_url
lazy from weasel.util import download_file, get_checksum, load_project_config

from tagscout.errors import Diagnostics, InputError
from tagscout.paths import STAMPS
from tagscout.storage.files import write_atomically, write_text
from tagscout.storage.hashing import hash_file
from tagscout.storage.project_file import load_project_file
from tagscout.storage.urls import redact_url
lazy from tagscout.storage.remote import Remote

logger = logging.getLogger(__name__)

type Asset = dict[str, Any]


def fetch_assets() -> None:
    """Download the missing assets, and verify each one that has a checksum. An existing file is never replaced."""
    declared_assets = load_project_config(Path())["assets"] if load_project_file().get("assets") else []
    assets = [asset for asset in declared_assets if not asset.get("extra")]
    diagnostics = Diagnostics()
    for asset in assets:
        try:
            _fetch_asset(asset)
        except InputError as error:
            diagnostics.add_error(asset["dest"], str(error))
    diagnostics.raise_errors()
    write_text(STAMPS / "assets", "".join(f"{asset['dest']} {asset.get('checksum', '')}\n" for asset in assets))


def _fetch_asset(asset: Asset) -> None:
    destination, has_source = Path(asset["dest"]), bool(asset.get("git") or asset.get("url"))
    if destination.exists():
        download_advice = ", or delete the file to download it again" if has_source else ""
        _verify_checksum(
            destination, asset, f"If the change is intended, update the checksum in project.yml{download_advice}."
        )
        return
    if not has_source:
        raise InputError("is listed in project.yml with no url, and is missing. Put the file there.")
    with write_atomically(destination) as temporary_path:
        if asset.get("git"):
            _clone_repository(asset["git"], temporary_path)
        else:
            _download_url(asset["url"], temporary_path)
        _verify_checksum(
            temporary_path,
            asset,
            "The download was discarded. Check the source, or update the checksum in project.yml.",
        )
    logger.info(f"Fetched {destination}")


def _verify_checksum(path: Path, asset: Asset, advice: str) -> None:
    if expected := str(asset.get("checksum") or "").lower():
        is_sha256 = len(expected) == 2 * hashlib.sha256().digest_size and path.is_file()
        actual = hash_file(path) if is_sha256 else get_checksum(path)
        if actual != expected:
            raise InputError(f"its checksum is {actual}, but project.yml expects {expected}. {advice}")


def _download_url(url: str, destination: Path) -> None:
    if not url.lower().startswith(("http://", "https://")):
        Remote(url).download_root(destination)
        return
    # Weasel prints a GitHub URL that it converts, including its token.
    with redirect_stdout(StringIO()):
        raw_url = convert_asset_url(url)
    try:
        download_file(raw_url, destination)
    except Exception as error:  # Each kind of URL has its own client, with its own errors.
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else type(error).__name__
        raise InputError(f"cannot be downloaded from {redact_url(url)} ({cause}). Check the url.") from error


def _clone_repository(git: dict[str, str], destination: Path) -> None:
    repo, path = git["repo"], git.get("path") or ""
    branch = ["--branch", git["branch"]] if git.get("branch") else []
    with tempfile.TemporaryDirectory() as checkout:
        command = ["git", "clone", "--quiet", "--depth", "1", *branch, "--", repo, checkout]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            cause = " ".join(result.stderr.replace(repo, redact_url(repo)).split())
            raise InputError(f"cannot be cloned ({cause}). Check git.repo and git.branch in project.yml.")
        source = Path(checkout, path).resolve()
        if not source.exists() or not source.is_relative_to(Path(checkout).resolve()):
            raise InputError(f"{redact_url(repo)} has no '{path}'. Check git.path in project.yml.")
        if source.is_dir():
            copytree(source, destination, ignore=ignore_patterns(".git"))
        else:
            copyfile(source, destination)
