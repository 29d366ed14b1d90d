"""Read one language's inputs into clean tables."""

from tagscout.command import run
from tagscout.commands.read import main

if __name__ == "__main__":
    run(main)
