"""Serve the report page and the JSON API."""

import contextlib
import importlib.util
import logging
import os

lazy import uvicorn

from tagscout.errors import InputError
from tagscout.paths import REPORT
lazy from tagscout.inputs.language_directories import parse_languages
lazy from tagscout.report.document import make_report
lazy from tagscout.report.results import list_outdated_languages
lazy from tagscout.server.access import TOKEN_VARIABLE, is_loopback
lazy from tagscout.server.app import make_app
lazy from tagscout.server.listener import create_bound_socket
lazy from tagscout.server.models import ModelStore
lazy from tagscout.storage.project_file import require_project

logger = logging.getLogger(__name__)

SERVER_PACKAGES = ("fastapi", "fastapi_offline", "uvicorn")
# Above the common 60 s idle timeout of load balancers, so that they close a connection before the server does.
KEEP_ALIVE_SECONDS = 75


def main(host: str = "127.0.0.1", port: int = 8000, langs: str = "all") -> None:
    if not all(map(importlib.util.find_spec, SERVER_PACKAGES)):
        raise InputError("The server needs extra packages. In Tagscout's directory, run: pip install '.[server]'")
    require_project()
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not token and not is_loopback(host):
        raise InputError(
            f"Listening on '{host}' would let others read and change your data. Set a token first:\n"
            f"  export {TOKEN_VARIABLE}=$(python -c 'import secrets; print(secrets.token_urlsafe())')"
        )
    requested_languages = parse_languages(langs)
    # Binding before the models load reports a port in use immediately.
    with create_bound_socket(host, port) as listener:
        if not REPORT.exists():
            make_report(list_outdated_languages())
        models = ModelStore(None if langs == "all" else requested_languages)
        models.load_all()
        app = make_app(models, token)
        # Until now a health check is refused, and does not block.
        listener.listen()
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        logger.info(f"The page is at {url}/ and the API's documentation at {url}/docs. Ctrl+C stops.")
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_keep_alive=KEEP_ALIVE_SECONDS)
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
