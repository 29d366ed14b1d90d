"""Turn one language's opinions into highlights and review tags."""

from tagscout.command import run
from tagscout.commands.highlight import main

if __name__ == "__main__":
    run(main)
