"""Build the wheel of one language's pipeline."""

from tagscout.command import run
from tagscout.commands.package import main

if __name__ == "__main__":
    run(main)
