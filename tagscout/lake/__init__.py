"""Reads inputs from a data lake, and publishes results to one."""
