// The curator's local choices, persisted in the browser and overlaid on those saved in the project's tables.

import { getLanguageData, LANGUAGE_NAMES } from "#page/data.js";
import { readStorage, writeStorage } from "#page/storage.js";

export const getDecisionId = (key) => JSON.stringify(["decisions", key]);
export const getCheckId = (row) => JSON.stringify(["tag_checks", row.product_id, row.tag]);

/** A choice is PENDING, then SENT once it may have left the browser, then SAVED once the server acknowledges it. */
export const SyncState = Object.freeze({ PENDING: "made", SENT: "sent", SAVED: "saved" });

/** The choices of one language. */
export class ChoiceStore {
  /** Called after a choice is made or undone in any store. */
  static onChange = () => {};
  static instances = new Map();
  static #lastTimestamp = 0;

  static getInstance(lang) {
    if (!ChoiceStore.instances.has(lang)) ChoiceStore.instances.set(lang, new ChoiceStore(getLanguageData(lang)));
    return ChoiceStore.instances.get(lang);
  }

  /** Return the stores of the languages that are loaded or have choices in this browser. */
  static getActiveInstances() {
    return Object.keys(LANGUAGE_NAMES)
      .filter((lang) => ChoiceStore.instances.has(lang) || readStorage(`used ${lang}`))
      .map(ChoiceStore.getInstance);
  }

  constructor(data) {
    this.data = data;
    this.undoStack = [];
    this.setSavedChoices(data.saved);
    this.loadFromStorage();
    // Local entries that the tables already held when the page was generated are redundant.
    const mergedIds = Object.keys(this.localEntries).filter((id) => this.#isSaved(id, this.localEntries[id].row));
    if (mergedIds.length) {
      this.#updateStorage(() => {
        for (const id of mergedIds) delete this.localEntries[id];
      });
    }
  }

  loadFromStorage() {
    const { own, withdrawn } = readStorage(this.data.folder) ?? { own: {}, withdrawn: [] };
    this.localEntries = own;
    this.withdrawnEntries = withdrawn;
    this.#indexWithdrawnEntries();
  }

  #indexWithdrawnEntries() {
    this.withdrawnKeys = new Set(this.withdrawnEntries.map(({ id, row }) => id + row.date));
  }

  /** Run `mutateEntries` as a read-modify-write, so that another tab's choices are not overwritten. */
  #updateStorage(mutateEntries) {
    this.loadFromStorage();
    mutateEntries();
    writeStorage(this.data.folder, { own: this.localEntries, withdrawn: this.withdrawnEntries });
    writeStorage(`used ${this.data.lang}`, true);
    this.#indexWithdrawnEntries();
  }

  setSavedChoices({ decisions, tag_checks }) {
    this.savedDecisions = new Map(Object.entries(decisions));
    this.savedChecks = Map.groupBy(tag_checks, getCheckId);
  }

  #isSaved(id, row) {
    const [table, key] = JSON.parse(id);
    const dates =
      table === "decisions"
        ? this.savedDecisions.get(key)?.dates
        : this.savedChecks.get(id)?.map((check) => check.date);
    return Boolean(dates?.includes(row.date));
  }

  /** Return the effective decision of each decided phrase, by candidate key. */
  getDecisions() {
    const decisions = new Map(
      [...this.savedDecisions].filter(([key, row]) => !this.withdrawnKeys.has(getDecisionId(key) + row.date)),
    );
    for (const [id, { row, state }] of Object.entries(this.localEntries)) {
      if (row.decision && state !== SyncState.SAVED) decisions.set(JSON.parse(id)[1], row);
    }
    return decisions;
  }

  /** Return this curator's answer for `productTag` ({product_id, tag}), and the other saved checks of it. */
  getAnswers(productTag) {
    const id = getCheckId(productTag);
    const localRow = this.localEntries[id]?.row;
    const isOtherCheck = (row) => row.date !== localRow?.date && !this.withdrawnKeys.has(id + row.date);
    return { localAnswer: localRow?.answer, otherChecks: (this.savedChecks.get(id) ?? []).filter(isOtherCheck) };
  }

  /** Apply `changes` as one undo step named `label`. `changes` maps each ID to a row, or to null to clear it. */
  commitChanges(changes, label) {
    this.undoStack.push({ label, previousRows: this.#applyChanges(changes) });
    ChoiceStore.onChange();
  }

  /** Revert the last undo step and return it. Return undefined if the undo stack is empty. */
  undoLastStep() {
    const step = this.undoStack.pop();
    if (step) {
      this.#applyChanges(step.previousRows);
      ChoiceStore.onChange();
    }
    return step;
  }

  /** Apply `changes`, and return the changes that revert them. */
  #applyChanges(changes) {
    const previousRows = new Map();
    // A row's date identifies it, so timestamps must be strictly increasing.
    ChoiceStore.#lastTimestamp = Math.max(Date.now(), ChoiceStore.#lastTimestamp + 1);
    const attribution = { by: readStorage("curator") ?? "", date: new Date(ChoiceStore.#lastTimestamp).toISOString() };
    this.#updateStorage(() => {
      for (const [id, row] of changes) {
        const previous = this.localEntries[id];
        previousRows.set(id, previous?.row ?? null);
        if (previous && previous.state !== SyncState.PENDING) {
          this.withdrawnEntries.push({ id, row: previous.row, state: SyncState.PENDING });
        }
        if (row) this.localEntries[id] = { row: { ...row, ...attribution }, state: SyncState.PENDING };
        else delete this.localEntries[id];
      }
    });
    return previousRows;
  }

  /**
   * Return the entries that the tables may lack, as {id, row, state, withdrawn}.
   * An alias depends on its tag, so accepts sort first and withdrawn accepts last.
   */
  getUnsavedEntries() {
    const entries = [
      ...Object.entries(this.localEntries).map(([id, entry]) => ({ id, ...entry, withdrawn: false })),
      ...this.withdrawnEntries.map((entry) => ({ ...entry, withdrawn: true })),
    ];
    const getSortKey = ({ row, withdrawn }) => (row.decision !== "accept" ? 1 : withdrawn ? 2 : 0);
    return entries.filter((entry) => entry.state !== SyncState.SAVED).sort((a, b) => getSortKey(a) - getSortKey(b));
  }

  /** Set the `state` of `entries`, which come from getUnsavedEntries. */
  setSyncState(entries, state) {
    const entryKeys = new Set(entries.map(({ id, row, withdrawn }) => id + row.date + withdrawn));
    this.#updateStorage(() => {
      for (const [id, entry] of Object.entries(this.localEntries)) {
        if (entryKeys.has(id + entry.row.date + false)) entry.state = state;
      }
      for (const entry of this.withdrawnEntries) {
        if (entryKeys.has(entry.id + entry.row.date + true)) entry.state = state;
      }
      this.withdrawnEntries = this.withdrawnEntries.filter((entry) => entry.state !== SyncState.SAVED);
    });
  }
}
