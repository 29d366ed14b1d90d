"""CPU counts and lifetime management for the child processes that run steps or predictions."""

import multiprocessing
import os
import threading


def count_usable_cores() -> int:
    return os.process_cpu_count() or 1


def count_allotted_cores() -> int:
    """Return OMP_NUM_THREADS, which the scheduler sets for each step, or else the number of usable cores."""
    return int(os.environ.get("OMP_NUM_THREADS") or count_usable_cores())


def bind_lifetime_to_parent() -> None:
    """Exit when the parent process does, so that the children of a killed run do not overlap with the next run."""

    def wait_for_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_for_parent, daemon=True).start()
