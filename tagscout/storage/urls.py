"""Removes the credentials from a URL, for use in messages."""


def redact_url(url: str) -> str:
    """Return `url` without its user, password and query. A password may itself contain any of / ? # and @."""
    scheme, separator, rest = url.partition("://") if "://" in url else ("", "", url)
    user_info, _, location = rest.rpartition("@")
    return scheme + separator + ("..." if "?" in user_info else location.partition("?")[0])
