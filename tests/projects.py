"""Runs a project's commands in subprocesses, and reads and writes its files."""

import csv
import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

from tagscout.model.encoders.pretrained import DEFAULT_ENCODER

ROOT = Path(__file__).parents[1]
UNTRACKED_STEPS = {"fetch", "encoder", "examples", "publish-results"}
TINY_SETTINGS = {
    "base": {"initial_rate": 0.005, "epochs": 10, "frozen_layers": 0, "threshold": 0.2},
    "accuracy": {"initial_rate": 0.005, "frozen_layers": 0, "threshold": 0.2},
    "efficiency": {"taught_words": 12000, "width": 32, "initial_rate": 0.01, "epochs": 10, "threshold": 0.2},
    "classic": {"most_steps": 40},
}


def format_jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def parse_executed_steps(output):
    return set(re.findall(r"Running ([\w-]+):", output)) - UNTRACKED_STEPS - {"command"}


@dataclass
class Project:
    root: Path

    def __truediv__(self, name):
        return self.root / name

    def use_tiny_models(self, encoder):
        """Use the tiny encoder, with training that suits random weights, and a small English starter set."""
        self.edit("project.yml", DEFAULT_ENCODER, str(encoder))
        for config in (self / "configs").glob("*.cfg"):
            for setting, value in TINY_SETTINGS[config.name.partition("-")[0]].items():
                config.write_text(re.sub(rf"\n{setting} = .*", f"\n{setting} = {value}", config.read_text()))
        starter_paths = [f"assets/starter/en/{task}/mixed.jsonl" for task in ("interests", "opinions")]
        texts = [(self / name).read_text() for name in starter_paths]
        shutil.rmtree(self / "assets/starter")
        for name, text in zip(starter_paths, texts, strict=True):
            self.write(name, text)
        return self

    def write(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def run_python(self, *arguments, fails=False, **options):
        result = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=self.root,
            capture_output=True,
            text=True,
            check=False,
            **options,
        )
        output = result.stdout + result.stderr
        assert bool(result.returncode) == fails, output
        assert "Traceback" not in output, output
        return output

    def run(self, step, *options, fails=False):
        # `spacy project` is Weasel's command line, which starts faster without spaCy.
        return self.run_python("-m", "weasel", "run", step, ".", *options, fails=fails)

    def read_files(self, *directories):
        """Return the bytes of every file below `directories`, by relative path."""
        paths = (path for directory in directories for path in (self / directory).rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def read_table(self, name):
        if name.endswith(".parquet"):
            return pq.read_table(self / name).to_pylist()
        with (self / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def read_candidates(self, lang="en"):
        return {row["phrase"]: row for row in self.read_table(f"output/{lang}/candidates.csv")}
