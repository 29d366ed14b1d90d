"""Train one language's model."""

from tagscout.command import run
from tagscout.commands.train import main

if __name__ == "__main__":
    run(main)
