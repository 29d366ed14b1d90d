"""Run every step that is out of date, for every language."""

from tagscout.command import run
from tagscout.commands.all import main

if __name__ == "__main__":
    run(main)
