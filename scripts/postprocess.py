"""Rank one language's phrases as candidates."""

from tagscout.command import run
from tagscout.commands.postprocess import main

if __name__ == "__main__":
    run(main)
