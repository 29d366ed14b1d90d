// Converts the curator's actions on candidates into decision rows.

import { undoLastStep } from "#page/active-view.js";
import { ChoiceStore, getDecisionId } from "#page/choices.js";
import { renderButton } from "#page/components.js";
import { h } from "#page/dom.js";
import { formatCount } from "#page/format.js";
import { openDialog, showToast } from "#page/overlays.js";
import { createTagPicker } from "#page/tag-picker.js";

const getAcceptedName = (row) => row.tag || row.phrase;

export function formatDecision(row) {
  if (row.decision === "alias") return `Alias of ${row.tag}`;
  if (row.decision === "reject") return "Rejected";
  return (row.tag ? `Accepted as ${row.tag}` : "Accepted") + (row.group ? ` · ${row.group}` : "");
}

/** Return an accept decision for `candidate`. If `currentRow` is an accept, its name and group are preserved. */
function buildAcceptDecision(candidate, currentRow) {
  if (currentRow?.decision === "accept") return { decision: "accept", tag: currentRow.tag, group: currentRow.group };
  return { decision: "accept", tag: candidate.correction };
}

export class DecisionController {
  /** `onDecided(candidates)` is called after each action that decides or clears candidates. */
  constructor(data, onDecided) {
    this.onDecided = onDecided;
    this.store = ChoiceStore.getInstance(data.lang);
    // Groups by tag, for the catalogue tags that do not come from a decision. No decision can remove these.
    this.baseCatalog = new Map(data.catalog);
    for (const row of Object.values(data.saved.decisions)) {
      if (row.decision === "accept") this.baseCatalog.delete(getAcceptedName(row));
    }
  }

  /** Return the group of each catalogue tag and each accepted phrase. */
  #getGroupsByTag() {
    const acceptRows = [...this.store.getDecisions().values()].filter((row) => row.decision === "accept");
    return new Map([...acceptRows.map((row) => [getAcceptedName(row), row.group]), ...this.baseCatalog]);
  }

  /** Return false if `candidate` is a catalogue tag without a saved decision: only a catalogue edit changes those. */
  canDecide(candidate) {
    return !candidate.is_tag || this.store.savedDecisions.has(candidate.key);
  }

  acceptCandidates(candidates) {
    const decisions = this.store.getDecisions();
    this.#commitDecisions(
      candidates,
      (candidate) => buildAcceptDecision(candidate, decisions.get(candidate.key)),
      "Accepted",
    );
  }

  rejectCandidates(candidates) {
    this.#commitDecisions(candidates, () => ({ decision: "reject" }), "Rejected");
  }

  /** Accept the first of `candidates` as a tag, and make the others its aliases. */
  acceptAsOneTag(candidates) {
    const [first] = candidates;
    if (!first) return;
    const acceptDecision = buildAcceptDecision(first, this.store.getDecisions().get(first.key));
    const aliasDecision = { decision: "alias", tag: acceptDecision.tag || first.phrase };
    this.#commitDecisions(
      candidates,
      (candidate) => (candidate === first ? acceptDecision : aliasDecision),
      "Made one tag of",
    );
  }

  clearDecisions(candidates) {
    const locallyDecided = candidates.filter(({ key }) => this.store.localEntries[getDecisionId(key)]);
    if (locallyDecided.length) this.#commitDecisions(locallyDecided, () => null, "Cleared");
    else showToast("Only your own choices since the last run can be cleared. Decide again to overrule any other.");
  }

  /** Return whether any of `candidates` can be decided. If all are catalogue tags, explain that in a toast. */
  #checkDecidable(candidates) {
    const isDecidable = candidates.some((candidate) => this.canDecide(candidate));
    if (candidates.length && !isDecidable) showToast("That is a catalogue tag. Edit the catalogue to change it.");
    return isDecidable;
  }

  /** Commit `getDecision(candidate)` for each decidable candidate, as one undo step whose label starts with `verb`. */
  #commitDecisions(requestedCandidates, getDecision, verb) {
    if (!this.#checkDecidable(requestedCandidates)) return;
    const candidates = requestedCandidates.filter((candidate) => this.canDecide(candidate));
    const changes = new Map(
      candidates.map((candidate) => [
        candidate.key,
        this.#buildRow(candidate.key, candidate.phrase, getDecision(candidate)),
      ]),
    );
    const orphanedAlias = this.#cascadeRenames(changes);
    if (orphanedAlias) {
      showToast(`“${orphanedAlias.phrase}” is an alias of “${orphanedAlias.tag}”. Decide on it first.`);
      return;
    }
    const label = `${verb} ${candidates.length > 1 ? formatCount(candidates.length, "phrase") : `“${candidates[0].phrase}”`}`;
    this.store.commitChanges(new Map([...changes].map(([key, row]) => [getDecisionId(key), row])), label);
    showToast(h("span", label), renderButton("Undo", undoLastStep, { shortcut: "U" }));
    this.onDecided(candidates);
  }

  #buildRow(key, phrase, decision) {
    if (!decision) return null;
    const { tag = "", group = "" } = decision;
    const localRow = this.store.localEntries[getDecisionId(key)]?.row;
    const savedRow = this.store.savedDecisions.get(key);
    // A saved row of this curator's will be withdrawn, so the new row replaces that row's predecessor.
    const replaces = localRow && localRow.date === savedRow?.date ? localRow.replaces : savedRow?.summary;
    return { phrase, decision: decision.decision, tag: tag === phrase ? "" : tag, group, replaces: replaces ?? "" };
  }

  /** Add rows to `changes` that point aliases to their renamed tags. Return an alias whose tag it removes, if any. */
  #cascadeRenames(changes) {
    const decisions = this.store.getDecisions();
    // New names by old name. A falsy value means that the tag is removed.
    const newNames = new Map();
    for (const [key, row] of changes) {
      const currentRow = decisions.get(key);
      if (currentRow?.decision === "accept") {
        newNames.set(getAcceptedName(currentRow), row && row.decision !== "reject" && getAcceptedName(row));
      }
    }
    const unchangedDecisions = [...decisions].filter(([key]) => !changes.has(key));
    for (const [, row] of unchangedDecisions) if (row.decision === "accept") newNames.delete(getAcceptedName(row));
    for (const [key, row] of unchangedDecisions) {
      if (row.decision !== "alias" || !newNames.has(row.tag) || this.baseCatalog.has(row.tag)) continue;
      const tag = newNames.get(row.tag);
      if (!tag) return row;
      if (tag !== row.tag) changes.set(key, this.#buildRow(key, row.phrase, { decision: "alias", tag }));
    }
  }

  openAliasDialog(candidates) {
    if (!this.#checkDecidable(candidates)) return;
    const decisions = this.store.getDecisions();
    const groupsByTag = this.#getGroupsByTag();
    // A candidate cannot be an alias of itself.
    for (const { key, phrase } of candidates) {
      const currentRow = decisions.get(key);
      groupsByTag.delete(currentRow?.decision === "accept" ? getAcceptedName(currentRow) : phrase);
    }
    const [first] = candidates;
    const suggestedTag = [decisions.get(first.key)?.tag, first.same_as, first.tag].find((name) =>
      groupsByTag.has(name),
    );
    const picker = createTagPicker(groupsByTag, suggestedTag ?? "");
    const title =
      candidates.length > 1 ? `Make ${candidates.length} phrases aliases of` : `Make “${first.phrase}” an alias of`;
    openDialog(title, picker.element, "Make alias", () => {
      const tag = picker.getSelectedTag();
      if (!tag) return "No tag has this name. Choose one from the list, or accept the phrase as a new tag.";
      this.#commitDecisions(candidates, () => ({ decision: "alias", tag }), `Made an alias of “${tag}”:`);
    });
  }

  /** Open the dialog that accepts `candidates` with a group, and with a new name if there is only one. */
  openAcceptDialog(candidates) {
    if (!this.#checkDecidable(candidates)) return;
    const decisions = this.store.getDecisions();
    const [first] = candidates;
    const isSingle = candidates.length === 1;
    const defaults = buildAcceptDecision(first, decisions.get(first.key));
    const nameInput = h("input", { value: defaults.tag || first.phrase, maxlength: 200 });
    const groupInput = h("input", { value: defaults.group ?? first.group, list: "groups", maxlength: 200 });
    const groups = [...new Set(this.#getGroupsByTag().values())].filter(Boolean).sort();
    const groupOptions = groups.map((value) => h("option", { value }));
    const fields = [
      isSingle && h("label", "Name", nameInput),
      h("label", "Group", groupInput),
      h("datalist", { id: "groups" }, groupOptions),
    ];
    const getDecision = (candidate) => ({
      decision: "accept",
      tag: isSingle ? nameInput.value.trim() : buildAcceptDecision(candidate, decisions.get(candidate.key)).tag,
      group: groupInput.value.trim(),
    });
    openDialog(isSingle ? `Accept “${first.phrase}”` : `Accept ${candidates.length} phrases`, fields, "Accept", () => {
      if (!nameInput.value.trim()) return "Give it a name.";
      this.#commitDecisions(candidates, getDecision, "Accepted");
    });
  }
}
