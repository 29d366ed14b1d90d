// Export of local choices: as a downloaded file, or by POST to the server.

import { refreshActiveView } from "#page/active-view.js";
import { callApi, IS_SERVED } from "#page/api.js";
import { ChoiceStore, SyncState } from "#page/choices.js";
import { getElement, h, setChildren } from "#page/dom.js";
import { formatNumber } from "#page/format.js";
import { showNotice, showToast } from "#page/overlays.js";

const DOWNLOAD_FILE_NAME = "tagscout-choices.json";
const UPLOAD_BATCH_SIZE = 500;
const RETRY_DELAY_MS = 5000;
const MAX_NOTICES = 3;
const upload = { isInProgress: false, errorMessage: "", retryTimer: 0 };

function appendToPayload(payload, lang, entries) {
  for (const { row, withdrawn } of entries) {
    payload[row.decision ? "decisions" : "tag_checks"].push({ lang, ...row, ...(withdrawn && { withdrawn }) });
  }
  return payload;
}

export function downloadChoices() {
  const payload = { decisions: [], tag_checks: [] };
  for (const store of ChoiceStore.getActiveInstances()) {
    const entries = store.getUnsavedEntries();
    appendToPayload(payload, store.data.lang, entries);
    store.setSyncState(entries, SyncState.SENT);
  }
  const url = URL.createObjectURL(new Blob([JSON.stringify(payload, null, 1)], { type: "application/json" }));
  h("a", { href: url, download: DOWNLOAD_FILE_NAME }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
  showToast(h("span", "Put the file in the project's directory, and run ", h("code", "spacy project run merge")));
  updateSaveStatus();
}

/** Upload all unsaved entries, and retry after a failure. Retries are safe because the endpoint is idempotent. */
export async function uploadChoices() {
  if (upload.isInProgress) return;
  clearTimeout(upload.retryTimer);
  upload.isInProgress = true;
  try {
    for (let store = findUnsavedStore(); store; store = findUnsavedStore()) await uploadBatch(store);
    upload.errorMessage = "";
  } catch (error) {
    if (upload.errorMessage !== error.message) {
      showNotice(`${error.message} Your choices are kept in this browser, and sent again.`);
    }
    upload.errorMessage = error.message;
    upload.retryTimer = setTimeout(uploadChoices, RETRY_DELAY_MS);
  }
  upload.isInProgress = false;
  updateSaveStatus();
}

function findUnsavedStore() {
  return ChoiceStore.getActiveInstances().find((store) => store.getUnsavedEntries().length);
}

async function uploadBatch(store) {
  const { lang } = store.data;
  const entries = store.getUnsavedEntries().slice(0, UPLOAD_BATCH_SIZE);
  store.setSyncState(entries, SyncState.SENT);
  const result = await callApi("choices", appendToPayload({ decisions: [], tag_checks: [] }, lang, entries));
  store.setSavedChoices(await callApi(`${lang}/choices`));
  store.setSyncState(entries, SyncState.SAVED);
  const messages = [
    ...result.refused.map(({ choice, reason }) => `Your choice on “${choice.phrase}” was not saved: ${reason}`),
    ...result.conflicts,
  ];
  messages.slice(0, MAX_NOTICES).forEach(showNotice);
  if (messages.length > MAX_NOTICES) showNotice(`And ${messages.length - MAX_NOTICES} more like these.`);
  refreshActiveView();
}

/** Reload the saved choices of `lang` from the server, which include those of other curators. */
export async function fetchSavedChoices(lang) {
  const store = ChoiceStore.getInstance(lang);
  const decisionsBeforeRequest = store.savedDecisions;
  const saved = await callApi(`${lang}/choices`).catch(() => null);
  // The response is stale if an upload completed during the request.
  if (!saved || store.savedDecisions !== decisionsBeforeRequest) return;
  store.setSavedChoices(saved);
  refreshActiveView();
}

export function updateSaveStatus() {
  const entries = ChoiceStore.getActiveInstances().flatMap((store) => store.getUnsavedEntries());
  const choiceCount = entries.filter((entry) => !entry.withdrawn).length;
  const pendingCount = entries.filter((entry) => entry.state === SyncState.PENDING).length;
  const statusElement = getElement("save-status");
  if (IS_SERVED)
    statusElement.textContent = upload.errorMessage ? "Not saved yet" : entries.length ? "Saving…" : "All saved";
  else statusElement.textContent = pendingCount ? `${formatNumber(pendingCount)} not downloaded` : "";
  statusElement.className = upload.errorMessage ? "error" : "";
  const downloadButton = getElement("download");
  setChildren(downloadButton, "Download", choiceCount > 0 && h("span.count", formatNumber(choiceCount)));
  downloadButton.disabled = !entries.length;
  downloadButton.hidden = IS_SERVED && !upload.errorMessage;
}
