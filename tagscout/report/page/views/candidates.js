// The Candidates view: filters, the candidate list, and the evidence for the current candidate.

import { undoLastStep } from "#page/active-view.js";
import { getDecisionId } from "#page/choices.js";
import {
  markPhrase,
  renderButton,
  renderDisabledJob,
  renderDropdown,
  renderEmptyState,
  renderMetric,
  renderNote,
  renderSearchBox,
} from "#page/components.js";
import { DecisionController, formatDecision } from "#page/decisions.js";
import { h, setChildren } from "#page/dom.js";
import { foldText, formatCount, formatNumber, formatPercent } from "#page/format.js";
import { openShortcutDialog } from "#page/keyboard.js";
import { VirtualList } from "#page/virtual-list.js";

const STATUS_LABELS = {
  new: "New",
  alias: "Alias",
  misspelled: "Misspelled",
  known: "Known",
  wrong_language: "Wrong language",
  irrelevant: "Irrelevant",
  blocked: "Blocked",
  rejected: "Rejected",
};
const PROPOSED_STATUSES = ["new", "alias", "misspelled"];
const SORT_OPTIONS = [
  ["best", "Best first"],
  ["count", "Most mentions"],
  ["phrase", "A to Z"],
  ["tag", "By nearest tag"],
];
const DECISION_FILTER_OPTIONS = [
  ["open", "To decide"],
  ["fresh", "New since last run"],
  ["all", "Decided or not"],
  ["accept", "Accepted"],
  ["alias", "Made aliases"],
  ["reject", "Rejected"],
];
// The number of characters of an example sentence that a list row displays before the phrase.
const MAX_EXAMPLE_PREFIX_LENGTH = 28;
const MAX_SELECTION_PILLS = 50;

const getSurfaceForms = (candidate) => [candidate.phrase, ...candidate.variants];
const getClusterKey = (candidate) => candidate.same_as || candidate.phrase;

class CandidatesView {
  filters = { query: "", status: "new", decisionFilter: "open", group: "", sortOrder: "best" };
  selection = new Set();

  constructor(data) {
    this.data = data;
    this.candidates = data.candidates.rows;
    this.sortCache = { best: this.candidates };
    for (const candidate of this.candidates) {
      candidate.searchText = foldText(`${candidate.phrase}\n${candidate.variants.join("\n")}\n${candidate.tag}`);
    }
    this.synonymClusters = Map.groupBy(this.candidates, getClusterKey);
    this.controller = new DecisionController(data, (candidates) => this.#advanceCursor(candidates));
    this.decisions = this.controller.store.getDecisions();
    if (!this.candidates.some(({ status }) => status === "new")) this.filters.status = "";
    this.list = new VirtualList({
      label: "Candidates",
      renderItem: (candidate) => this.#renderRow(candidate),
      renderEmpty: () => renderEmptyState("Nothing here", "No phrase matches these filters."),
      onCursorMove: () => this.#updateDetail(),
    });
    this.element = this.#renderLayout();
    this.keyBindings = { ...this.list.keyBindings, ...this.#buildKeyBindings() };
    this.#applyFilters({});
    this.#updateMetrics();
  }

  #buildKeyBindings() {
    const { controller, list } = this;
    return {
      a: () => controller.acceptCandidates(this.#getTargets()),
      r: () => controller.rejectCandidates(this.#getTargets()),
      l: () => controller.openAliasDialog(this.#getTargets()),
      e: () => controller.openAcceptDialog(this.#getTargets()),
      c: () => controller.clearDecisions(this.#getTargets()),
      A: () => controller.acceptAsOneTag(this.#getBulkTargets()),
      R: () => controller.rejectCandidates(this.#getBulkTargets()),
      L: () => controller.openAliasDialog(this.#getBulkTargets()),
      x: () => {
        if (!list.currentItem) return;
        this.#toggleSelection(list.currentItem);
        list.moveCursor(list.cursorIndex + 1);
      },
      X: () => this.#setSelection(list.items),
      Escape: () => this.#setSelection([]),
    };
  }

  #renderLayout() {
    const groups = [...new Set(this.candidates.map(({ group }) => group))].filter(Boolean).sort();
    const groupOptions = [["", "All groups"], ...groups.map((group) => [group, group])];
    this.metricsElement = h("div.metrics");
    this.chipsElement = h("div.chips", { role: "group", "aria-label": "Status" });
    this.headerElement = h("div.list-header");
    this.detailElement = h("aside.detail.card");
    const controls = h(
      "div.controls",
      renderSearchBox("Search phrases", (query) => this.#applyFilters({ query })),
      renderDropdown("Show", DECISION_FILTER_OPTIONS, "open", (decisionFilter) =>
        this.#applyFilters({ decisionFilter }),
      ),
      groups.length > 0 && renderDropdown("Group", groupOptions, "", (group) => this.#applyFilters({ group })),
      renderDropdown("Sort", SORT_OPTIONS, "best", (sortOrder) => this.#applyFilters({ sortOrder })),
    );
    const panel = h("section.panel.card", controls, this.chipsElement, this.headerElement, this.list.element);
    return h("div.split-view.candidates", this.metricsElement, panel, this.detailElement);
  }

  #getSortedCandidates(sortOrder) {
    const { compare } = new Intl.Collator(this.data.locale);
    const comparators = {
      count: (a, b) => b.count - a.count,
      phrase: (a, b) => compare(a.phrase, b.phrase),
      tag: (a, b) => compare(a.tag, b.tag),
    };
    this.sortCache[sortOrder] ??= this.candidates.toSorted(comparators[sortOrder]);
    return this.sortCache[sortOrder];
  }

  #isUndecided(candidate) {
    return !this.decisions.has(candidate.key);
  }

  /** Merge `changes` into the filters and rebuild the list. A decision does not refilter, so it stays editable. */
  #applyFilters(changes) {
    const { query, status, decisionFilter, group, sortOrder } = Object.assign(this.filters, changes);
    const terms = foldText(query).split(/\s+/).filter(Boolean);
    const matchesDecisionFilter =
      {
        open: (candidate) => this.#isUndecided(candidate),
        fresh: (candidate) => candidate.fresh,
        all: () => true,
      }[decisionFilter] ?? ((candidate) => this.decisions.get(candidate.key)?.decision === decisionFilter);
    const matches = this.#getSortedCandidates(sortOrder).filter(
      (candidate) =>
        (!group || candidate.group === group) &&
        terms.every((term) => candidate.searchText.includes(term)) &&
        matchesDecisionFilter(candidate),
    );
    this.selection.clear();
    this.#updateStatusChips(matches);
    this.list.setItems(status ? matches.filter((candidate) => candidate.status === status) : matches);
    this.#updateHeader();
  }

  #updateStatusChips(matches) {
    const counts = { "": matches.length };
    for (const { status } of matches) counts[status] = (counts[status] ?? 0) + 1;
    const renderChip = ([status, label]) => {
      const count = counts[status] ?? 0;
      const isActive = status === this.filters.status;
      if (!count && !isActive) return null;
      const content = [label, h("span.count", formatNumber(count))];
      return renderButton(content, () => this.#applyFilters({ status }), {
        className: "chip",
        "aria-pressed": isActive,
      });
    };
    setChildren(this.chipsElement, Object.entries({ ...STATUS_LABELS, "": "All" }).map(renderChip));
  }

  #updateHeader() {
    const { items } = this.list;
    const { total } = this.data.candidates;
    const selectedCount = this.selection.size;
    const onclick = () => this.#setSelection(selectedCount ? [] : items);
    const checkbox = h("input", {
      type: "checkbox",
      "aria-label": "Select all shown",
      checked: selectedCount > 0,
      onclick,
    });
    checkbox.indeterminate = selectedCount > 0 && selectedCount < items.length;
    const summary = selectedCount ? `${formatNumber(selectedCount)} selected` : formatCount(items.length, "phrase");
    const truncationNote =
      total > this.candidates.length &&
      ` (the page has ${formatNumber(this.candidates.length)} of the ${formatNumber(total)} in candidates.csv)`;
    setChildren(
      this.headerElement,
      h("label.checkbox", checkbox),
      h("span.grow", summary, truncationNote),
      h("span.tag-column", "Nearest tag"),
      h("span.count-column", "Mentions"),
    );
  }

  #updateMetrics() {
    const { first_run: isFirstRun, top: topKeys, top_size: topSize } = this.data.candidates;
    const undecided = this.candidates.filter(
      (candidate) => PROPOSED_STATUSES.includes(candidate.status) && this.#isUndecided(candidate),
    );
    const freshCount = isFirstRun ? null : this.candidates.filter(({ fresh }) => fresh).length;
    const topDecisions = topKeys.map((key) => this.decisions.get(key)?.decision).filter(Boolean);
    const topCount = topDecisions.length;
    const countDecisions = (type) => topDecisions.filter((decision) => decision === type).length;
    const acceptanceTooltip =
      `Of the ${formatNumber(topCount)} decided phrases that were among the best ${topSize} new ones in any run: ` +
      `${countDecisions("accept")} accepted, ${countDecisions("alias")} made aliases, ${countDecisions("reject")} rejected.`;
    setChildren(
      this.metricsElement,
      renderMetric(
        formatNumber(undecided.length),
        "to decide",
        "New phrases, likely aliases and misspellings that have no decision.",
      ),
      renderMetric(formatNumber(freshCount), "new since last run", isFirstRun && "This is the first run."),
      renderMetric(formatNumber(this.decisions.size), "decided"),
      renderMetric(
        formatPercent(topCount ? countDecisions("accept") / topCount : null),
        topCount ? `of ${formatCount(topCount, "top candidate")} accepted` : "of top candidates accepted",
        acceptanceTooltip,
      ),
    );
  }

  #renderRow(candidate) {
    const decisionRow = this.decisions.get(candidate.key);
    const onclick = (event) => {
      event.stopPropagation();
      this.#toggleSelection(candidate);
    };
    const checkbox = h("input", {
      type: "checkbox",
      tabindex: -1,
      "aria-label": `Select ${candidate.phrase}`,
      checked: this.selection.has(candidate),
      onclick,
    });
    const title = h(
      "div.row-title",
      candidate.same_as &&
        this.filters.sortOrder === "best" &&
        h("span.synonym-marker", { title: `Means the same as ${candidate.same_as}` }, "↳"),
      h(`strong.${decisionRow?.decision ?? ""}`, { dir: "auto" }, candidate.phrase),
      candidate.fresh > 0 && h("span.new-marker", { title: "New since the last run" }),
      decisionRow
        ? h(`span.pill.${decisionRow.decision}`, formatDecision(decisionRow))
        : !this.filters.status && h("span.pill", STATUS_LABELS[candidate.status]),
    );
    const example = markPhrase(candidate.examples[0] ?? "", getSurfaceForms(candidate), MAX_EXAMPLE_PREFIX_LENGTH);
    return [
      h("label.checkbox", { onclick: (event) => event.stopPropagation() }, checkbox),
      h("div.grow", title, h("div.row-subtitle", { dir: "auto" }, example)),
      h("span.tag-column", candidate.tag),
      h("span.count-column", formatNumber(candidate.count)),
    ];
  }

  #updateDetail() {
    const candidate = this.list.currentItem;
    if (!candidate) {
      setChildren(this.detailElement, h("div.detail-body", renderNote("Choose a phrase to see where it was found.")));
      return;
    }
    const content = this.selection.size ? this.#renderSelection() : this.#renderEvidence(candidate);
    setChildren(this.detailElement, h("div.detail-body", content), this.#renderActions());
  }

  #renderSelection() {
    const { size } = this.selection;
    const pills = [...this.selection].slice(0, MAX_SELECTION_PILLS).map(({ phrase }) => h("span.pill", phrase));
    return [h("h2", `${formatCount(size, "phrase")} selected`), h("div.pills", pills, size > pills.length && "…")];
  }

  #renderEvidence(candidate) {
    const decisionRow = this.decisions.get(candidate.key);
    const synonyms = this.#getBulkTargets().filter((target) => target !== candidate);
    const fields = [
      [
        ["known", "alias"].includes(candidate.status) ? "Tag" : "Nearest tag",
        candidate.tag && [candidate.tag, candidate.group && h("small", ` in ${candidate.group}`)],
      ],
      ["Correction", candidate.correction],
      ["Also written", candidate.variants.join(", ")],
      ["Means the same", synonyms.map(({ phrase }) => phrase).join(", ")],
      ["Mentions", formatNumber(candidate.count)],
    ];
    const statusText = decisionRow
      ? [formatDecision(decisionRow), decisionRow.by && ` · ${decisionRow.by}`]
      : STATUS_LABELS[candidate.status];
    return [
      h(
        "div.title",
        h("h2", { dir: "auto" }, candidate.phrase),
        h(`span.pill.${decisionRow?.decision ?? ""}`, statusText),
        candidate.tag && h("small.inline-tag", `near ${candidate.tag}`),
      ),
      h("p.note.reason", candidate.reason),
      candidate.examples.map((sentence) =>
        h("blockquote", { dir: "auto", lang: this.data.locale }, markPhrase(sentence, getSurfaceForms(candidate))),
      ),
      h(
        "dl",
        fields.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]),
      ),
    ];
  }

  #renderActions() {
    const disabled = !this.#getTargets().some((candidate) => this.controller.canDecide(candidate));
    const bulkCount = this.#getBulkTargets().length;
    const renderAction = (label, key, className) => {
      const shortcut = key === key.toLowerCase() ? key.toUpperCase() : `⇧${key}`;
      return renderButton(label, () => this.keyBindings[key](), { shortcut, className, disabled });
    };
    return h(
      "div.actions",
      h(
        "div",
        renderAction("Accept", "a", "accept"),
        renderAction("Alias…", "l", "alias"),
        renderAction("Reject", "r", "reject"),
      ),
      bulkCount > 1 &&
        h(
          "div",
          renderAction(`All ${formatNumber(bulkCount)} as one tag`, "A"),
          renderAction(`Reject all ${formatNumber(bulkCount)}`, "R"),
        ),
      h(
        "div.secondary",
        renderAction(this.selection.size > 1 ? "Group…" : "Rename, group…", "e"),
        renderButton("Undo", undoLastStep, { shortcut: "U", disabled: !this.controller.store.undoStack.length }),
        renderButton("Keys", openShortcutDialog, { shortcut: "?", className: "shortcut-help" }),
      ),
    );
  }

  /** Return the selected candidates, or the current one if none is selected. */
  #getTargets() {
    return this.selection.size ? [...this.selection] : [this.list.currentItem].filter(Boolean);
  }

  /** Return the selected candidates, or the current one's synonym cluster in rank order if none is selected. */
  #getBulkTargets() {
    const { currentItem } = this.list;
    return this.selection.size || !currentItem
      ? this.#getTargets()
      : this.synonymClusters.get(getClusterKey(currentItem));
  }

  #toggleSelection(candidate) {
    if (!this.selection.delete(candidate)) this.selection.add(candidate);
    this.refresh();
  }

  #setSelection(candidates) {
    this.selection = new Set(candidates);
    this.refresh();
  }

  /** Clear the selection. If the current item is among `decidedCandidates`, move to the next undecided one. */
  #advanceCursor(decidedCandidates) {
    const { items, cursorIndex, currentItem } = this.list;
    const nextIndex = items.findIndex((candidate, index) => index > cursorIndex && this.#isUndecided(candidate));
    this.#setSelection([]);
    if (decidedCandidates.includes(currentItem) && !this.#isUndecided(currentItem)) {
      this.list.moveCursor(nextIndex < 0 ? cursorIndex + 1 : nextIndex);
    }
  }

  /** Move the cursor to the first candidate whose decision ID is a key of `previousRows`. */
  onUndo(previousRows) {
    const index = this.list.items.findIndex(({ key }) => previousRows.has(getDecisionId(key)));
    if (index >= 0) this.list.moveCursor(index);
  }

  refresh() {
    this.decisions = this.controller.store.getDecisions();
    this.#updateMetrics();
    this.#updateHeader();
    this.list.renderVisibleRows();
    this.#updateDetail();
  }
}

export function createCandidatesView(data) {
  if (data.candidates) return new CandidatesView(data);
  return { element: renderDisabledJob(data, "Discover", "products.csv, reviews.csv or texts.csv") };
}
