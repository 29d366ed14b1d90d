"""List and delete the models, results and caches that are no longer in use."""

from tagscout.command import Assignments
lazy from tagscout.project.clean import delete_unused_results
lazy from tagscout.project.input_checks import require_input_directories
lazy from tagscout.project.variables import load_variables


def main(assignments: Assignments = None) -> None:
    require_input_directories(allow_shrink=load_variables(assignments).allow_shrink)
    delete_unused_results()
