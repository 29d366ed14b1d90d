"""Runs a step's command in a child process, and streams its output line by line."""

import multiprocessing
import os
import runpy
import subprocess
import sys
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from pathlib import Path

lazy import torch
lazy from threadpoolctl import threadpool_limits

from tagscout.inference.processes import bind_lifetime_to_parent

# Importing these takes longer than most steps do. The fork server imports them once, for all steps.
PRELOADED_MODULES = [
    "tagscout.project.hide_gpus",
    "spacy.cli",
    "torch",
    "torch.optim",
    "torch._dynamo",
    "pandas",
    "pyarrow.parquet",
    "tagscout.model.pipeline",
]


def launch_command(
    command: Sequence[str], environment: dict[str, str], on_line: Callable[[str], None], *, forked: bool
) -> bool:
    """Run `command`, pass each output line to `on_line`, and return whether it exited with 0.

    With `forked`, a Python script starts from the fork server, which is faster but hides the GPUs.
    """
    environment = environment | {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1"}
    program, *arguments = command
    if program == "python" and arguments[0].endswith(".py") and sys.platform == "linux" and forked:
        return _run_forked(arguments, environment, on_line)
    with subprocess.Popen(
        [sys.executable if program == "python" else program, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | environment,
        encoding="utf-8",
    ) as process:
        for line in process.stdout or ():
            on_line(line)
    return process.returncode == 0


def _run_forked(arguments: list[str], environment: dict[str, str], on_line: Callable[[str], None]) -> bool:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED_MODULES)
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=_run_script, args=(arguments, environment, writer))
    with reader, open(reader.fileno(), encoding="utf-8", errors="replace", closefd=False) as lines:
        with writer:
            process.start()
        for line in lines:
            on_line(line)
    process.join()
    return process.exitcode == 0


def _run_script(arguments: list[str], environment: dict[str, str], output: Connection) -> None:
    bind_lifetime_to_parent()
    os.environ.update(environment)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(output.fileno(), stream.fileno())
    sys.stdout = sys.stderr = open(output.fileno(), "w", buffering=1, encoding="utf-8", closefd=False)  # noqa: SIM115
    threadpool_limits(thread_count := int(environment["OMP_NUM_THREADS"]))
    torch.set_num_threads(thread_count)
    sys.argv, sys.path[0] = arguments, str(Path(arguments[0]).parent.resolve())
    runpy.run_path(arguments[0], run_name="__main__")
