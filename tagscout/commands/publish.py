"""Publish the results to the data lake."""

import logging

from tagscout.command import Assignments
lazy from tagscout.lake.publish import publish_languages
lazy from tagscout.project.variables import load_variables

logger = logging.getLogger(__name__)


def main(assignments: Assignments = None, after_run: bool = False) -> None:
    variables = load_variables(assignments)
    if url := variables.get_lake_url("lake_outputs"):
        publish_languages(url, variables.select_languages(), after_run=after_run, allow_shrink=variables.allow_shrink)
    elif not after_run:
        logger.warning("vars.lake_outputs is not set, so nothing was published.")
