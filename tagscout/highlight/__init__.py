"""Highlight: aggregates opinions into per-product highlights, and into the tags that are suggested to reviewers."""
