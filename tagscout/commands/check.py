"""List every error and warning in the inputs."""

from tagscout.command import Assignments
lazy from tagscout.project.check import check_inputs
lazy from tagscout.project.variables import load_variables


def main(assignments: Assignments = None) -> None:
    variables = load_variables(assignments)
    check_inputs(variables.select_languages(), variables.values["date_order"])
