"""Search one model's training settings."""

from tagscout.command import run
from tagscout.commands.tune import main

if __name__ == "__main__":
    run(main)
