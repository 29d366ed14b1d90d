"""List the steps that are out of date."""

from tagscout.command import run
from tagscout.commands.plan import main

if __name__ == "__main__":
    run(main, alone=False)
