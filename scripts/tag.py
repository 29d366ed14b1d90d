"""Tag one language's products."""

from tagscout.command import run
from tagscout.commands.tag import main

if __name__ == "__main__":
    run(main)
