"""Runs the scripts in peers/ in their own environment, which has the packages of benchmarks/requirements.txt."""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
# Not resolved, because a virtual environment's interpreter is a symlink to the base interpreter.
PEER_PYTHON = Path(
    os.environ.get("TAGSCOUT_PEER_PYTHON") or BENCHMARK_DIRECTORY.parent / "build/peers/bin/python"
).absolute()


def run_peer(script_name: str, payload: Any = None) -> Any:
    """Run `peers/<script_name>.py INPUT OUTPUT` with `payload` as the JSON in INPUT, and return the JSON in OUTPUT."""
    if not PEER_PYTHON.is_file():
        raise SystemExit(
            f"{PEER_PYTHON} does not exist. Create the peers' environment as docs/benchmarks.md describes, "
            "or set TAGSCOUT_PEER_PYTHON to its interpreter."
        )
    with TemporaryDirectory() as directory:
        input_path, output_path = Path(directory, "input.json"), Path(directory, "output.json")
        input_path.write_text(json.dumps(payload))
        script_path = BENCHMARK_DIRECTORY / "peers" / f"{script_name}.py"
        subprocess.run([PEER_PYTHON, script_path, input_path, output_path], check=True)
        return json.loads(output_path.read_bytes())
