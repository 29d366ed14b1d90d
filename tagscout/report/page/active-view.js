// The displayed view, and the actions on it that other modules trigger.

import { ChoiceStore } from "#page/choices.js";
import { showToast } from "#page/overlays.js";

/**
 * Set by main.js. A view has an `element`, and optionally `keyBindings` (handlers by key), `refresh()` and
 * `onUndo(previousRows)`.
 */
export const active = { lang: null, route: null, view: null };

export function refreshActiveView() {
  active.view?.refresh?.();
}

export function undoLastStep() {
  const step = ChoiceStore.getInstance(active.lang).undoLastStep();
  showToast(step ? `Undone: ${step.label}` : "There is nothing to undo.");
  if (step) active.view.onUndo?.(step.previousRows);
}
