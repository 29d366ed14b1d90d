"""The spaCy components, and the torch modules inside them."""
