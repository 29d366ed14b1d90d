"""List the steps that are out of date."""

from tagscout.command import Assignments
lazy from tagscout.project.plan import log_plan
lazy from tagscout.project.variables import load_variables


def main(assignments: Assignments = None) -> None:
    log_plan(load_variables(assignments))
