"""Make output/report.html."""

from tagscout.command import run
from tagscout.commands.report import main

if __name__ == "__main__":
    run(main)
