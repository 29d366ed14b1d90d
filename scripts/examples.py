"""Gather the tag examples of all languages."""

from tagscout.command import run
from tagscout.commands.examples import main

if __name__ == "__main__":
    run(main)
