"""Split a mixed-language export into the language directories."""

from tagscout.command import run
from tagscout.commands.split import main

if __name__ == "__main__":
    run(main)
