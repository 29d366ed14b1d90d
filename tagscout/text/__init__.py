"""Language-dependent text processing: normalization, lemmas, markup, sentences, matching, spelling and negation."""
