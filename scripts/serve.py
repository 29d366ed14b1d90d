"""Serve the report page and the JSON API."""

from tagscout.command import run
from tagscout.commands.serve import main

if __name__ == "__main__":
    run(main, alone=False)
