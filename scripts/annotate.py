"""Write one language's DocBins."""

from tagscout.command import run
from tagscout.commands.annotate import main

if __name__ == "__main__":
    run(main)
