"""Publish the results to the data lake."""

from tagscout.command import run
from tagscout.commands.publish import main

if __name__ == "__main__":
    run(main)
