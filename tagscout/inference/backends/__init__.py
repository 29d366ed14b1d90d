"""The backends that run a predictor in local processes or on Spark."""
