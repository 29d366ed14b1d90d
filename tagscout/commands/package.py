"""Build a wheel of each of one language's current pipelines."""

from tagscout.constants import TASKS
from tagscout.paths import Paths
from tagscout.storage.files import create_temporary_path
lazy from tagscout.training.wheels import build_wheel


def main(lang: str, model_version: str = "1.0.0") -> None:
    # With no model at all, `build_wheel` raises the error for the default task.
    task_paths = [paths for task in TASKS if (paths := Paths(lang, task)).has_model()] or [Paths(lang)]
    output_directory = Paths(lang).wheels
    with create_temporary_path(output_directory) as temporary_directory:
        for paths in task_paths:
            build_wheel(paths, model_version, temporary_directory)
        # The wheels are moved one by one, so that those of other tasks and versions are kept.
        output_directory.mkdir(exist_ok=True)
        for wheel in list(temporary_directory.glob("*.whl")):
            wheel.replace(output_directory / wheel.name)
