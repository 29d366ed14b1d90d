"""List and delete the models, results and caches that are no longer in use."""

from tagscout.command import run
from tagscout.commands.clean import main

if __name__ == "__main__":
    run(main)
