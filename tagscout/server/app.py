"""The web application: the report page, the saving of choices, and the API."""

import socket
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, Field
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from tagscout.constants import MAX_REQUEST_BYTES
from tagscout.errors import InputError
from tagscout.feedback.events import FeedbackBatch, SaveResult, format_validation_errors
from tagscout.feedback.saved import load_saved_feedback
from tagscout.feedback.saving import save_feedback
from tagscout.inputs.language_directories import find_language_directories, is_sample_in_use
from tagscout.inputs.tables import open_language
from tagscout.paths import REPORT
from tagscout.report.document import SAMPLE_MARK, SERVER_MARK
from tagscout.server.access import HEALTH_PATH, AccessMiddleware
from tagscout.server.api import create_model_router
from tagscout.server.models import Models
from tagscout.storage.hashing import hash_text
from tagscout.storage.results import Json


class ErrorResponse(BaseModel):
    detail: str = Field(description="What is wrong, and what to do.")


def make_app(models: Mapping[str, Models], token: str = "") -> FastAPI:
    """Return the application. `models` are by language. A `token` is required on every route but the health check."""
    app = FastAPIOffline(
        title="Tagscout",
        version=version("tagscout"),
        description="Offsets count characters of the text as it was sent.",
        responses={"4XX": {"model": ErrorResponse}},
        redoc_url=None,
        # This only declares the token in the documentation. AccessMiddleware checks it.
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],
        exception_handlers={RequestValidationError: _handle_validation_error, InputError: _handle_input_error},
    )
    # For bodies without Content-Length. AccessMiddleware, which runs first, rejects the others with a clearer message.
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_REQUEST_BYTES)
    app.add_middleware(AccessMiddleware, token=token)
    app.include_router(create_model_router(models), prefix="/api", tags=["Models"])
    app.add_api_route("/", read_page, include_in_schema=False)
    app.add_api_route("/api/{lang}/choices", read_choices, tags=["Choices"])
    app.add_api_route("/api/choices", add_choices, methods=["POST"], tags=["Choices"])
    app.add_api_route(HEALTH_PATH, get_health, tags=["Health"])
    return app


def read_page() -> HTMLResponse:
    """Read the file on each request, so that a reload shows the results of a concurrent run."""
    if not REPORT.exists():
        raise HTTPException(404, f"There is no {REPORT}. Run `spacy project run report`.")
    html = REPORT.read_bytes()
    if SAMPLE_MARK.encode() in html and not is_sample_in_use():
        raise InputError(f"{REPORT} shows the sample, which your inputs replace. Run `spacy project run all`.")
    project_id = hash_text(f"{socket.gethostname()} {Path.cwd()}")
    server_mark = SERVER_MARK.replace('content=""', f'content="{project_id}"')
    return HTMLResponse(html.replace(SERVER_MARK.encode(), server_mark.encode(), 1))


def read_choices(lang: str) -> Json:
    """Return the current decision on each phrase, by its normalized key, and every tag check."""
    if lang not in (directories := find_language_directories()):
        raise HTTPException(404, f"There is no such language. The languages are {', '.join(directories)}.")
    return load_saved_feedback(open_language(lang))


def add_choices(choices: FeedbackBatch) -> SaveResult:
    """Add to the `decisions` and `tag_checks` tables, as `merge` does."""
    return save_feedback(choices)


async def get_health() -> dict[str, str]:
    """Respond once the models are loaded, even while they are busy. This route needs no token."""
    return {"status": "ok"}


async def _handle_validation_error(_: Request, error: RequestValidationError) -> JSONResponse:
    return JSONResponse({"detail": format_validation_errors(error.errors())}, 422)


async def _handle_input_error(_: Request, error: InputError) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 409)
