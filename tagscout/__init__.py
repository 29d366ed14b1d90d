"""Tagscout turns a marketplace's raw text into tags."""

# Lazy, so that light steps and `--help` do not wait for torch.
lazy from tagscout.discover.curator import Curator
lazy from tagscout.errors import InputError
lazy from tagscout.highlight.reviews import ReviewGuide
lazy from tagscout.tag.tagger import ProductTagger

__all__ = ["Curator", "InputError", "ProductTagger", "ReviewGuide"]
