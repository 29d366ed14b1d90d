"""Access control: requests must come from this machine or carry the token, and must not be cross-site."""

import base64
import binascii
import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tagscout.constants import MAX_REQUEST_BYTES

TOKEN_VARIABLE = "TAGSCOUT_TOKEN"
HEALTH_PATH = "/health"
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")
RESPONSE_HEADERS = {
    # No other site may frame the page, or load a response as its script or image.
    "content-security-policy": "frame-ancestors 'none'",
    "x-frame-options": "DENY",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class AccessMiddleware:
    app: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(RESPONSE_HEADERS)
            await send(message)

        error_response = self._check_request(scope, Headers(scope=scope)) if scope["type"] == "http" else None
        await (error_response or self.app)(scope, receive, send_with_headers)

    def _check_request(self, scope: Scope, headers: Headers) -> JSONResponse | None:
        # Prevents DNS rebinding: a site can resolve its name to 127.0.0.1, but the Host header still has that name.
        if not self.token and not is_loopback(_parse_hostname(headers.get("host", ""))):
            return _build_error(403, f"Use the address 127.0.0.1 or localhost. Any other name needs {TOKEN_VARIABLE}.")
        if not self.token and any(name in headers for name in PROXY_HEADERS):
            return _build_error(403, f"Behind a proxy, the server needs {TOKEN_VARIABLE}.")
        if _is_cross_site(scope, headers):
            return _build_error(403, "Requests from other websites are refused.")
        if (
            self.token
            and scope["path"] != HEALTH_PATH
            and not secrets.compare_digest(_extract_token(headers), self.token.encode())
        ):
            message = "Send the token as 'Authorization: Bearer TOKEN', or in a browser as the password."
            return _build_error(401, message, {"www-authenticate": 'Basic realm="Tagscout", charset="UTF-8"'})
        if scope["method"] == "POST":
            if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
                return _build_error(415, "Send JSON, with the header 'Content-Type: application/json'.")
            if int(headers.get("content-length") or 0) > MAX_REQUEST_BYTES:
                return _build_error(
                    413, f"The request is too large: at most {MAX_REQUEST_BYTES:,} bytes. Send it in parts."
                )
        return None


def _build_error(status_code: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status_code, headers)


def _parse_hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_cross_site(scope: Scope, headers: Headers) -> bool:
    """Return whether another site sent the request. A link to the page is exempt, as that site cannot read it."""
    if site := headers.get("sec-fetch-site"):
        is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        return site not in ("same-origin", "none") and not is_link
    # Browsers send Sec-Fetch-Site only to localhost and over HTTPS.
    return "origin" in headers and headers["origin"].partition("://")[2].lower() != headers.get("host", "").lower()


def _extract_token(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    token = credentials.strip().encode("latin-1")
    if scheme.lower() != "basic":
        return token if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(token).partition(b":")[2]
    except binascii.Error:
        return b""
