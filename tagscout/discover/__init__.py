"""Judges phrases, and ranks them as candidates for the catalogue."""
