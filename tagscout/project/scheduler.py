"""Runs a workflow's outdated steps for several languages in parallel, which Weasel cannot."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import groupby
from typing import TextIO

from tagscout.constants import NONE
from tagscout.errors import InputError
from tagscout.inference.processes import count_allotted_cores, count_usable_cores
from tagscout.inputs.language_directories import list_unused_languages
from tagscout.inputs.tables import open_language
from tagscout.paths import LOGS, REPORT, RESULT_DIRECTORIES, Paths
from tagscout.project.input_checks import require_input_directories, require_primary_inputs, require_trained_models
from tagscout.project.launch import launch_command
from tagscout.project.lock import find_rerun_reason, record_run
from tagscout.project.migration import migrate_model_variables
from tagscout.project.model_variables import RECORDED_VARIABLES, record_variables, resolve_variables
from tagscout.project.steps import FULL_WORKFLOW, Step, load_steps
from tagscout.project.variables import SECRET_VARIABLES, Variables
from tagscout.storage.files import write_text
from tagscout.training.profiles import CLASSIC, build_training_spec

logger = logging.getLogger(__name__)

# Each language's training takes about 1.5 GB, so a large machine does not start them all at once.
MAX_JOBS = 8
# The key of the shared steps in `Scheduler.failures`, and the name of their log.
SHARED = "shared"

# Steps that run one after the other, in parallel with the other sequences of their phase.
type StepSequence = list[Step]


class StepFailedError(Exception):
    """A step's command exited with an error, which it has printed."""


def run_workflow(variables: Variables, workflow: str, target: str | None = None, *, single: bool = False) -> None:
    """Run the outdated steps of `workflow`, or only `target` and its dependencies. A failing language stops alone.

    `single` selects the language of vars.lang in place of those of vars.langs.
    """
    scheduler = Scheduler(variables)
    LOGS.mkdir(exist_ok=True)
    # The first step fetches assets, which may be what creates a language's directory.
    scheduler.run_phase([load_steps(workflow, variables.values)[:1]])
    require_input_directories(allow_shrink=variables.allow_shrink)
    require_primary_inputs()
    migrate_model_variables(variables.defaults)
    for directory in RESULT_DIRECTORIES:
        write_text(directory / ".all" / "about", "Lets `spacy project pull` restore this directory: see project.yml.\n")
    langs = variables.select_languages(single=single)
    steps, scheduler.failures = load_language_steps(variables, langs, workflow, target)
    last_step = load_steps(workflow, variables.values, target)[-1]
    if target and last_step.lang is None:
        # A shared target, such as the report, also runs for the results that an untrained language has.
        for message in scheduler.failures.values():
            logger.warning(message)
        scheduler.failures.clear()
        steps = steps or {SHARED: [last_step]}
    for phase in iter_phases(steps):
        if remaining_langs := [lang for lang in steps if lang not in scheduler.failures]:
            overrides = {"langs": ",".join(remaining_langs)}
            scheduler.run_phase([[step.replace_variables(overrides) for step in sequence] for sequence in phase])
    if scheduler.failures:
        raise InputError("\n".join(f"[{lang}] {message}" for lang, message in scheduler.failures.items()))
    if target is None:
        if unused_langs := list_unused_languages():
            logger.info(
                f"The results for {', '.join(unused_langs)} are not in use: `spacy project run clean` deletes them."
            )
        logger.info(
            f"Done. Open {REPORT}, or read the tables in {', '.join(str(Paths(lang).output) for lang in steps)}."
        )


def load_language_steps(
    variables: Variables, langs: Sequence[str], workflow: str, target: str | None = None
) -> tuple[dict[str, StepSequence], dict[str, str]]:
    """Return the steps of each language that can run, and the error message of each one that cannot."""
    trains = workflow == FULL_WORKFLOW
    resolved = resolve_variables(variables, langs, trains=trains)
    # The shared steps skip the base for interests only if no language needs it.
    shared_profile = min((values["profile"] for values in resolved.values()), key=CLASSIC.__eq__)
    steps, errors = {}, {}
    for lang, values in resolved.items():
        try:
            open_language(lang)
            if trains:
                build_training_spec(lang, values["profile"], values["vectors"], values["pipeline"])
            else:
                require_trained_models(lang)
        except InputError as error:
            errors[lang] = str(error)
            continue
        steps[lang] = [
            step if step.lang else step.replace_variables({"profile": shared_profile})
            for step in load_steps(workflow, values, target)
        ]
    return steps, errors


def iter_phases(steps: Mapping[str, StepSequence]) -> Iterator[list[StepSequence]]:
    """Yield groups of sequences that can run in parallel: one per language, or independent shared steps."""
    steps_by_index = zip(*steps.values(), strict=True)
    for is_shared, segment in groupby(steps_by_index, key=lambda parallel_steps: parallel_steps[0].lang is None):
        sequences = [list(sequence) for sequence in zip(*segment, strict=True)]
        if not is_shared:
            yield sequences
            continue
        independent_steps: list[Step] = []
        for step in sequences[0]:
            if any(step.always_runs or other.always_runs or other.is_upstream_of(step) for other in independent_steps):
                yield [[other] for other in independent_steps]
                independent_steps = []
            independent_steps.append(step)
        yield [[step] for step in independent_steps]


@dataclass
class Scheduler:
    variables: Variables
    # Error messages by language, or under `SHARED`.
    failures: dict[str, str] = field(default_factory=dict)
    finished_steps: set[str] = field(default_factory=set)
    active_sequence_count: int = 1
    mutex: threading.Lock = field(default_factory=threading.Lock)

    @property
    def job_count(self) -> int:
        jobs = self.variables.values["jobs"]
        if not jobs.isdecimal():
            raise InputError(f"vars.jobs is '{jobs}'. Set it to a number of languages, or to 0 for one per core.")
        return int(jobs) or min(count_usable_cores(), MAX_JOBS)

    def run_phase(self, sequences: list[StepSequence]) -> None:
        pending = [sequence for sequence in sequences if sequence[0].lang not in self.failures]
        self.active_sequence_count = len(pending)
        with ThreadPoolExecutor(self.job_count) as pool:
            list(pool.map(self._run_sequence, pending))
        if SHARED in self.failures:
            raise InputError(self.failures[SHARED])

    def _run_sequence(self, sequence: StepSequence) -> None:
        owner = sequence[0].lang or SHARED
        log_path = LOGS / f"{owner}.log"
        with log_path.open("a", encoding="utf-8", buffering=1) as log_file:
            try:
                for step in (step for step in sequence if step.name not in self.finished_steps):
                    self._run_step(step, log_file)
                    self.finished_steps.add(step.name)
                    if step.lang and step.script_name in RECORDED_VARIABLES:
                        record_variables(step.script_name, step.variables, self.variables.defaults)
            except StepFailedError:
                self.failures[owner] = f"{step.name} failed: see above, or {log_path}."
        with self.mutex:
            self.active_sequence_count -= 1

    def _run_step(self, step: Step, log_file: TextIO) -> None:
        def log_line(line: str, prefix: str | None = step.lang) -> None:
            log_file.write(f"{line}\n")
            logger.info(f"[{prefix}] {line}" if prefix else line)

        def log_output(line: str) -> None:
            if line.strip():
                log_line(f"  {line.rstrip()}", step.lang or step.name)

        if not (reason := "it was forced" if self.variables.force else find_rerun_reason(step)):
            log_line(f"Skipping {step.name}: nothing changed")
            return
        log_file.write(f"{time.ctime()}\n")
        log_line(f"Running {step.name}: {reason}")
        start_time = time.monotonic()
        # Processes that each start one thread per core would oversubscribe the machine.
        thread_count = max(1, count_allotted_cores() // min(self.job_count, self.active_sequence_count))
        environment = {"OMP_NUM_THREADS": str(thread_count)}
        environment |= {key: self.variables.get_lake_url(name) or NONE for name, key in SECRET_VARIABLES.items()}
        # A step that always runs is light, and CUDA does not survive a fork.
        use_fork = not step.always_runs and step.variables["gpu"] == "-1"
        with record_run(step):
            for command in step.commands:
                if not launch_command(command, environment, log_output, forked=use_fork):
                    raise StepFailedError
        if not step.always_runs:
            log_line(f"Finished {step.name} in {time.monotonic() - start_time:.0f} s")
