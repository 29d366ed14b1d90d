"""Lists the steps that `all` would run, and why, without writing anything."""

import logging

from tagscout.project.input_checks import require_input_directories, require_primary_inputs
from tagscout.project.lock import find_rerun_reason
from tagscout.project.scheduler import load_language_steps
from tagscout.project.steps import FULL_WORKFLOW, Step
from tagscout.project.variables import Variables

logger = logging.getLogger(__name__)


def log_plan(variables: Variables) -> None:
    """Log each step as one that will run, may run or will be skipped."""
    if not variables.allow_shrink:
        require_input_directories(allow_shrink=False)
    require_primary_inputs()
    sequences, errors = load_language_steps(variables, variables.select_languages(), FULL_WORKFLOW)
    for lang, message in errors.items():
        logger.warning(f"[{lang}] {message}")
    outdated_steps: dict[str, Step] = {}
    skipped_names = set()
    # By index, so that a shared step is listed after its upstream steps in every language.
    for step in (step for parallel_steps in zip(*sequences.values(), strict=True) for step in parallel_steps):
        if step.name in outdated_steps or step.name in skipped_names:
            continue
        upstream_names = [name for name, other in outdated_steps.items() if other.is_upstream_of(step)]
        if step.always_runs:
            if upstream_names:
                outdated_steps[step.name] = step
        elif reason := find_rerun_reason(step):
            logger.info(f"Will run {step.name}: {reason}")
            outdated_steps[step.name] = step
        elif upstream_names:
            logger.info(f"May run {step.name}: only if its inputs are changed by {', '.join(upstream_names)}")
            outdated_steps[step.name] = step
        else:
            logger.info(f"Will skip {step.name}: nothing changed")
            skipped_names.add(step.name)
