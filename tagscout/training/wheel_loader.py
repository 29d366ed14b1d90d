"""Copied into each model's wheel. Registers the components from the code in the wheel, unless tagscout is installed."""

import sys
from importlib import import_module
from pathlib import Path

# Last on the path, so that an installed tagscout comes first.
sys.path.extend(map(str, Path(__file__).parent.glob("*/code")))
import_module("tagscout.model.pipeline")
