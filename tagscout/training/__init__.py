"""Trains, assembles, scores and packages pipelines."""
