"""Runs the project: the scheduler, step records, variables, assets, input checks and scaffolding."""
