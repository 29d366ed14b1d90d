"""List every error and warning in the inputs."""

from tagscout.command import run
from tagscout.commands.check import main

if __name__ == "__main__":
    run(main, alone=False)
