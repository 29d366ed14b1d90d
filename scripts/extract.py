"""Find the mentions and opinions in one language's texts."""

from tagscout.command import run
from tagscout.commands.extract import main

if __name__ == "__main__":
    run(main)
