"""Score one language's pipeline."""

from tagscout.command import run
from tagscout.commands.evaluate import main

if __name__ == "__main__":
    run(main)
