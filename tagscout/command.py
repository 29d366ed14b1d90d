"""Runs a function as a command: its parameters become options, and an `InputError` exits with its message."""

import errno
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from io import TextIOWrapper
from typing import Annotated

import typer
from filelock import FileLock, Timeout

from tagscout.errors import InputError
from tagscout.paths import LOGS
from tagscout.storage.project_file import require_current_template

PROJECT_LOCK = LOGS / ".running"
# Set in the environment of the process that holds `PROJECT_LOCK`, so that its child processes inherit the lock.
LOCK_HELD_VARIABLE = "TAGSCOUT_LOCK_HELD"

Assignments = Annotated[list[str] | None, typer.Argument(help="Overrides of project.yml's variables, as NAME=VALUE.")]


class LevelPrefixFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.capitalize()}: " if record.levelno > logging.INFO else ""
        return prefix + super().format(record)


def configure_logging() -> None:
    """Write the package's log messages to standard output. Other libraries keep their own settings."""
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(LevelPrefixFormatter())
    logger = logging.getLogger("tagscout")
    logger.handlers = [handler]
    logger.setLevel(logging.INFO)


@contextmanager
def report_user_errors() -> Iterator[None]:
    if isinstance(sys.stdout, TextIOWrapper):
        # Messages quote users' text, which a console's code page may lack.
        sys.stdout.reconfigure(errors="backslashreplace")
    configure_logging()
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        sys.exit(f"Error: the disk is full ({error}). The previous outputs are intact. Free disk space, and retry.")


@contextmanager
def acquire_project_lock() -> Iterator[None]:
    """Hold `PROJECT_LOCK`, since concurrent runs would overwrite each other's temporary files and step records."""
    if os.environ.get(LOCK_HELD_VARIABLE) or "--help" in sys.argv:
        yield
        return
    try:
        lock = FileLock(PROJECT_LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Cannot lock {PROJECT_LOCK}: another run holds it. Retry when that run exits.") from None
    os.environ[LOCK_HELD_VARIABLE] = "1"
    with lock:
        yield


def run(function: Callable[..., None], *, alone: bool = True) -> None:
    """Parse the command line, and call `function`. With `alone`, hold the project lock while it runs."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command(help=function.__doc__ or function.__globals__["__doc__"])(function)
    with report_user_errors(), acquire_project_lock() if alone else nullcontext():
        require_current_template()
        app([_strip_quotes(argument) for argument in sys.argv[1:]])


def _strip_quotes(argument: str) -> str:
    """On Windows, Weasel leaves the quotes around a quoted argument in place."""
    return argument[1:-1] if len(argument) > 1 and argument[0] == argument[-1] == '"' else argument
