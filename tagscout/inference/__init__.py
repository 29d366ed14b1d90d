"""Predicts mentions, opinions and embeddings in batches, and caches the results."""
