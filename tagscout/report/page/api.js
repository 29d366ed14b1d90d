// The client of the HTTP API, which exists only when `serve` serves the page.

/** The server inserts the project's ID. It is empty when the page is opened from disk. */
export const PROJECT_ID = document.querySelector("meta[name=tagscout-server]").content;
export const IS_SERVED = Boolean(PROJECT_ID);

/** Send a GET to api/`path`, or a POST if `body` is given. Return the response's JSON, or throw a displayable Error. */
export async function callApi(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  // The base keeps a reverse proxy's path prefix, and omits URL credentials, which fetch rejects.
  const url = new URL(`api/${path}`, location.origin + location.pathname);
  const response = await fetch(url, options).catch(() => Promise.reject(new Error("The server cannot be reached.")));
  const payload = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(payload.detail ?? `The server answered ${response.status}.`);
  return payload;
}
