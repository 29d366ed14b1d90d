"""The server's TCP socket."""

import os
import socket

from tagscout.errors import InputError


def create_bound_socket(host: str, port: int) -> socket.socket:
    """Return a socket that is bound to `host` and `port`, but is not yet listening."""
    # asyncio disables Nagle's algorithm, which delays each response by 40 ms, only if `proto` is explicit.
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        listener.close()
        raise InputError(f"Cannot listen on {host}:{port} ({error}). Change --vars.port or --vars.host.") from error
    return listener
