"""Let one language's accuracy model teach a small one."""

from tagscout.command import run
from tagscout.commands.distil import main

if __name__ == "__main__":
    run(main)
