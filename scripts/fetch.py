"""Mirror the lake's inputs, and download and verify the assets in project.yml."""

from tagscout.command import run
from tagscout.commands.fetch import main

if __name__ == "__main__":
    run(main)
