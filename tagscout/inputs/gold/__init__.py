"""Reads labelled texts, with one module per format."""
