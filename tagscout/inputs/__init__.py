"""Reads a language's input directory into validated tables."""
