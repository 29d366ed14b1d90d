// Keyboard shortcuts, and the dialog that lists them.

import { active, undoLastStep } from "#page/active-view.js";
import { h } from "#page/dom.js";
import { openDialog } from "#page/overlays.js";

const SHORTCUT_HELP = [
  [["J", "K", "↓", "↑"], "Next, previous"],
  [["A"], "Accept"],
  [["E"], "Accept with another name, or with a group"],
  [["L"], "Make an alias of a tag"],
  [["R"], "Reject"],
  [["C"], "Clear your choice"],
  [["U"], "Undo"],
  [["X", "⇧X", "Esc"], "Select this phrase, all shown, none"],
  [["⇧A"], "Make one tag of the selection, or of the phrases that mean the same"],
  [["⇧L", "⇧R"], "Make all of those aliases, or reject them"],
  [["Y", "N"], "In Tags, answer the next check"],
  [["/"], "Search"],
];
const GLOBAL_KEY_BINDINGS = {
  u: undoLastStep,
  "?": openShortcutDialog,
  "/": () => document.querySelector(".search")?.select(),
};

export function openShortcutDialog() {
  const renderKey = (key) => h("kbd", key);
  const rows = SHORTCUT_HELP.map(([keys, description]) => [h("dt", keys.map(renderKey)), h("dd", description)]);
  openDialog("Keys", h("dl.shortcuts", rows));
}

/** Return `event.key` with a letter's case set by Shift alone, so that Caps Lock does not trigger bulk actions. */
function normalizeKey({ key, shiftKey }) {
  if (!/^[a-z]$/i.test(key)) return key;
  return shiftKey ? key.toUpperCase() : key.toLowerCase();
}

export function handleKeydown(event) {
  const isInFormField = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (!active.view || isInFormField || document.querySelector("dialog")) return;
  const key = normalizeKey(event);
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const handler = hasModifier
    ? key === "z" && undoLastStep
    : (active.view.keyBindings?.[key] ?? GLOBAL_KEY_BINDINGS[key]);
  if (!handler) return;
  event.preventDefault();
  handler();
}
