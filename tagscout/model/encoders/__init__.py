"""The token and sentence encoders, and the loading of their pretrained weights."""
