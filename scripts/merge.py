"""Add the choices downloaded from the report page to the decisions and tag checks."""

from tagscout.command import run
from tagscout.commands.merge import main

if __name__ == "__main__":
    run(main, alone=False)
