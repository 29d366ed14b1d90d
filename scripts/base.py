"""Train one task's base model on the starter set."""

from tagscout.command import run
from tagscout.commands.base import main

if __name__ == "__main__":
    run(main)
