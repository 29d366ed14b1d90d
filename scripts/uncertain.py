"""Export the texts that a model is least sure of."""

from tagscout.command import run
from tagscout.commands.uncertain import main

if __name__ == "__main__":
    run(main)
