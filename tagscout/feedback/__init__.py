"""Saves curators' decisions and tag checks."""
