"""Writes VADER's valence of each word as JSON. The input file is ignored."""

import json
import sys
from pathlib import Path

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

if __name__ == "__main__":
    _, output_path = map(Path, sys.argv[1:])
    output_path.write_text(json.dumps(SentimentIntensityAnalyzer().lexicon))
