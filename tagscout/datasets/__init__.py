"""Builds DocBins from gold, distant supervision and the starter set."""
