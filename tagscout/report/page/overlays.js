// Modal dialogs, toasts and notices.

import { renderButton } from "#page/components.js";
import { getElement, h, setChildren } from "#page/dom.js";

const TOAST_DURATION_MS = 5000;
let toastTimer;

/**
 * Open a modal dialog, which has a submit button only if `submitLabel` is given.
 * If `onSubmit` returns an error message, the dialog displays it and stays open.
 */
export function openDialog(title, content, submitLabel, onSubmit) {
  const errorMessage = h("p.error", { role: "alert" });
  const closeDialog = () => {
    dialog.close();
    dialog.remove();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    errorMessage.textContent = onSubmit() ?? "";
    if (!errorMessage.textContent) closeDialog();
  };
  const closeButton = renderButton(submitLabel ? "Cancel" : "Close", closeDialog);
  const footer = h("footer", closeButton, submitLabel && h("button.primary", submitLabel));
  const form = h("form", { onsubmit }, h("h2", title), content, errorMessage, footer);
  const dialog = h("dialog", { "aria-label": title, onclose: closeDialog }, form);
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input")?.select();
}

export function showToast(...children) {
  setChildren(getElement("toast"), children);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setChildren(getElement("toast")), TOAST_DURATION_MS);
}

/** Display `text` until the user dismisses it, unless an identical notice is already displayed. */
export function showNotice(text) {
  const container = getElement("notices");
  if ([...container.children].some((notice) => notice.firstChild.textContent === text)) return;
  const notice = h(
    "p",
    h("span", text),
    renderButton("Dismiss", () => notice.remove()),
  );
  container.append(notice);
}
