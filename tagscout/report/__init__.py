"""The static page in which a curator sees the results and decides."""
