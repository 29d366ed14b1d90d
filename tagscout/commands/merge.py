"""Add the choices downloaded from the report page to the decisions and tag checks."""

import logging
from pathlib import Path

from tagscout.errors import InputError
lazy from tagscout.feedback.events import read_feedback_file
lazy from tagscout.feedback.saved import describe_decision
lazy from tagscout.feedback.saving import save_feedback

logger = logging.getLogger(__name__)


def main(file: Path) -> None:
    result = save_feedback(read_feedback_file(file.expanduser()))
    logger.info(
        f"Choices: {result.added:,} added, {result.withdrawn:,} withdrawn, {result.already_saved:,} already saved."
    )
    if result.conflicts:
        heading = f"Conflicts ({len(result.conflicts):,}), of which the tables keep both rows:"
        logger.info("\n  ".join([heading, *result.conflicts]))
    if result.added or result.withdrawn:
        logger.info("`spacy project run update` applies them, and `spacy project run all` also trains on them.")
    if result.refused:
        lines = [
            f"[{refusal.choice.lang}] '{refusal.choice.phrase}', {'no longer ' * refusal.choice.withdrawn}"
            f"{describe_decision(refusal.choice.cells)}: {refusal.reason}"
            for refusal in result.refused
        ]
        raise InputError("\n  ".join(["These decisions were not saved, because the next run would fail:", *lines]))
