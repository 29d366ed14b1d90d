// JSON values in localStorage, with an in-memory fallback when it is full or disabled.

import { IS_SERVED, PROJECT_ID } from "#page/api.js";
import { showNotice } from "#page/overlays.js";

// Some browsers share one localStorage among all file: URLs, and two projects may be served from one origin.
const KEY_PREFIX = `tagscout ${PROJECT_ID || location.pathname} `;
const fallbackStorage = new Map();

/** Return the value stored under `key`, or null if it is missing or unreadable. */
export function readStorage(key) {
  try {
    return JSON.parse(fallbackStorage.get(key) ?? localStorage.getItem(KEY_PREFIX + key));
  } catch {
    return null;
  }
}

export function writeStorage(key, value) {
  const json = JSON.stringify(value);
  try {
    localStorage.setItem(KEY_PREFIX + key, json);
    fallbackStorage.delete(key);
  } catch {
    fallbackStorage.set(key, json);
    if (!IS_SERVED) showNotice("This browser cannot store your choices. Download them before you close the page.");
  }
}
