"""Add the catalogue matcher to one language's model."""

from tagscout.command import run
from tagscout.commands.assemble import main

if __name__ == "__main__":
    run(main)
