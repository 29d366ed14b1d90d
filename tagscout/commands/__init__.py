"""One module per script, of the same name. Imports are lazy, so that `--help` does not wait for spaCy and torch."""
