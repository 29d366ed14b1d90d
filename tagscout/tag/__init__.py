"""Assigns catalogue tags to products, from mentions, example products and the tags' names."""
