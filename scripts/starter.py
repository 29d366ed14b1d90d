"""Turn the starter set into DocBins."""

from tagscout.command import run
from tagscout.commands.starter import main

if __name__ == "__main__":
    run(main)
