"""Run every step that is out of date, for every language."""

from tagscout.command import Assignments
lazy from tagscout.project.scheduler import run_workflow
lazy from tagscout.project.variables import load_variables


def main(
    assignments: Assignments = None, workflow: str = "language", target: str | None = None, single: bool = False
) -> None:
    run_workflow(load_variables(assignments), workflow, target, single=single)
