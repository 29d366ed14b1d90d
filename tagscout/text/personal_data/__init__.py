"""Finds e-mail addresses, phone numbers and credentials, so that no output shows them."""
