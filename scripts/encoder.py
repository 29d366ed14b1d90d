"""Download the pretrained encoders."""

from tagscout.command import run
from tagscout.commands.encoder import main

if __name__ == "__main__":
    run(main)
