// The Tags view: each tag's scores and sample to check, the tag map, overlapping tags, and suggested tags.

import { renderScoreHistogram, renderTagMap } from "#page/charts.js";
import { ChoiceStore, getCheckId } from "#page/choices.js";
import {
  markPhrase,
  renderButton,
  renderCard,
  renderDisabledJob,
  renderEmptyState,
  renderMetric,
  renderNote,
  renderSearchBox,
  renderTable,
} from "#page/components.js";
import { h, setChildren } from "#page/dom.js";
import { foldText, formatCount, formatNumber, formatPercent } from "#page/format.js";
import { showToast } from "#page/overlays.js";
import { VirtualList } from "#page/virtual-list.js";

const MAX_OVERLAPS = 100;
const ANSWER_BUTTONS = [
  { answer: "yes", label: "Yes", shortcut: "Y", className: "accept" },
  { answer: "no", label: "No", shortcut: "N", className: "reject" },
];

class TagsView {
  constructor(data) {
    this.data = data;
    this.store = ChoiceStore.getInstance(data.lang);
    this.tags = data.tags.tags.toSorted((a, b) => (b.assigned ?? 0) - (a.assigned ?? 0));
    this.samplesByTag = Map.groupBy(data.tags.sample.rows, (row) => row.tag);
    this.detailElement = h("div.stack");
    this.checksElement = h("div.checks");
    this.list = new VirtualList({
      label: "Tags",
      renderItem: (tag) => this.#renderRow(tag),
      renderEmpty: () => renderEmptyState("Nothing here", "No tag matches."),
      onCursorMove: (tag) => this.#updateDetail(tag),
    });
    this.searchBox = renderSearchBox("Search tags", (query) =>
      this.list.setItems(this.tags.filter(({ tag }) => foldText(tag).includes(foldText(query)))),
    );
    const truncationNote =
      data.tags.total > this.tags.length &&
      h("div.list-header", `The ${formatNumber(this.tags.length)} most used of ${formatNumber(data.tags.total)} tags`);
    const panel = h("section.panel.card", h("div.controls", this.searchBox), truncationNote, this.list.element);
    this.element = h(
      "div.stack",
      this.tags.length > 0 && [this.#renderOverview(), h("div.tag-browser", panel, this.detailElement)],
      renderSuggestedTags(data.tags.suggested),
    );
    this.keyBindings = {
      j: () => this.#moveCursorBy(1),
      k: () => this.#moveCursorBy(-1),
      y: () => this.#answerNextCheck("yes"),
      n: () => this.#answerNextCheck("no"),
    };
    this.list.setItems(this.tags);
  }

  #renderOverview() {
    const tagsWithCoordinates = this.tags.filter((tag) => tag.x != null && tag.y != null);
    const renderLink = (name) =>
      renderButton(name, () => this.#selectTag(this.tags.find((tag) => tag.tag === name)), { className: "link" });
    const overlapRows = this.data.tags.overlaps
      .slice(0, MAX_OVERLAPS)
      .map((pair) => [
        renderLink(pair.first),
        renderLink(pair.second),
        formatNumber(pair.shared),
        formatPercent(pair.overlap),
      ]);
    const mapCard = renderCard(
      "Tag map",
      renderNote(
        "Similar tags lie close together. A larger circle has more products.",
        !overlapRows.length && " No two tags overlap enough to be merged.",
      ),
      tagsWithCoordinates.length > 0 && renderTagMap(tagsWithCoordinates, (tag) => this.#selectTag(tag)),
    );
    const overlapCard = renderCard(
      "Overlaps",
      renderNote("These pairs are on mostly the same products, and could be merged."),
      renderTable(["Tag", "Other tag", "Shared", "Overlap"], overlapRows),
    );
    return h("div.overview", mapCard, overlapRows.length > 0 && overlapCard);
  }

  #moveCursorBy(offset) {
    this.list.moveCursor(this.list.cursorIndex + offset);
    this.detailElement.scrollIntoView({ block: "start" });
  }

  #selectTag(tag) {
    this.searchBox.value = "";
    this.list.setItems(this.tags);
    this.list.moveCursor(this.tags.indexOf(tag));
    this.detailElement.scrollIntoView({ block: "start" });
  }

  #getSampleRows(tag = this.list.currentItem) {
    return this.samplesByTag.get(tag?.tag) ?? [];
  }

  #isAnswered(row) {
    const { localAnswer, otherChecks } = this.store.getAnswers(row);
    return Boolean(localAnswer || otherChecks.length);
  }

  #findUnansweredRow() {
    return this.#getSampleRows().find((row) => !this.#isAnswered(row));
  }

  #renderRow(tag) {
    const sampleRows = this.#getSampleRows(tag);
    const answeredCount = sampleRows.filter((row) => this.#isAnswered(row)).length;
    const progress = sampleRows.length ? `${answeredCount} of ${sampleRows.length} checked` : "nothing to check";
    return [
      h("div.grow", h("div.row-title", h("strong", { dir: "auto" }, tag.tag)), h("div.row-subtitle", progress)),
      h("span.count-column", { title: "Products" }, formatNumber(tag.assigned)),
    ];
  }

  #updateDetail(tag) {
    if (!tag) {
      setChildren(this.detailElement);
      return;
    }
    const metrics = h(
      "div.metrics.borderless",
      renderMetric(formatNumber(tag.assigned), "products"),
      renderMetric(formatPercent(tag.estimated_precision), "precision, estimated"),
      renderMetric(formatPercent(tag.estimated_recall), "recall, estimated"),
      renderMetric(
        formatPercent(tag.measured_precision),
        `precision in ${formatCount(tag.checked ?? 0, "check")}`,
        "As of the last run.",
      ),
    );
    const examples = formatCount(tag.examples ?? 0, "example");
    const methodDescription = {
      name: "Scored by its name and by mentions of it. Examples or checks would make it better.",
      similarity: `Scored by similarity to ${examples}, and by mentions.`,
      classifier: `Scored by a classifier trained on ${examples}, and by mentions.`,
    }[tag.method];
    const histogram = tag.histogram?.counts?.length > 0 && renderScoreHistogram(tag);
    setChildren(
      this.detailElement,
      renderCard(tag.tag, renderNote(methodDescription), metrics, histogram),
      renderCard(`Is “${tag.tag}” right for these products?`, this.checksElement),
    );
    this.#updateChecks();
  }

  #updateChecks() {
    const nextRow = this.#findUnansweredRow();
    const checks = this.#getSampleRows().map((row) => this.#renderCheck(row, row === nextRow));
    setChildren(this.checksElement, checks.length ? checks : renderNote("No product is left to check for this tag."));
  }

  #renderCheck(row, isNext) {
    const { localAnswer, otherChecks } = this.store.getAnswers(row);
    const buttons = ANSWER_BUTTONS.map(({ answer, label, shortcut, className }) =>
      renderButton(label, () => this.#setAnswer(row, localAnswer === answer ? null : answer), {
        className,
        "aria-pressed": localAnswer === answer,
        shortcut: isNext && shortcut,
      }),
    );
    const otherAnswers = otherChecks.map(({ answer, by }) =>
      h(`span.pill.${answer === "yes" ? "accept" : "reject"}`, answer, by && ` · ${by}`),
    );
    const markMention = (text) => markPhrase(text, [row.said || row.tag]);
    const title = h("div.title", h("strong", { dir: "auto" }, markMention(row.title || row.product_id)), otherAnswers);
    return h(
      `div.check.${isNext ? "next" : ""}`,
      h("div.grow", title, h("p", { dir: "auto" }, markMention(row.excerpt)), renderNote(row.reason)),
      h("div.answers", buttons),
    );
  }

  /** Record `answer` for a sample row, or clear its answer if `answer` is null. */
  #setAnswer({ product_id, tag }, answer) {
    const changes = new Map([[getCheckId({ product_id, tag }), answer && { product_id, tag, answer }]]);
    this.store.commitChanges(changes, `Checked “${tag}”`);
  }

  #answerNextCheck(answer) {
    const row = this.#findUnansweredRow();
    if (!row) {
      showToast("This tag's sample is checked. J goes to the next tag.");
      return;
    }
    this.#setAnswer(row, answer);
    this.checksElement.querySelector(".next")?.scrollIntoView({ block: "center" });
  }

  refresh() {
    this.list.renderVisibleRows();
    this.#updateChecks();
  }
}

function renderSuggestedTags(clusters) {
  if (!clusters.length) return null;
  const rows = clusters.map(({ tag, size, interests, typical }) => [
    h("strong", tag),
    formatNumber(size),
    interests.join(", "),
    renderNote(typical.join(" · ")),
  ]);
  const description = renderNote(
    "Groups of similar products. To use them as tags, edit suggested_tags.csv and save it as tag_examples.csv.",
  );
  return renderCard("Suggested tags", description, renderTable(["Tag", "Products", "Interests", "Most typical"], rows));
}

export function createTagsView(data) {
  if (!data.tags) return { element: renderDisabledJob(data, "Tag", "products.csv") };
  if (data.tags.tags.length || data.tags.suggested.length) return new TagsView(data);
  const instruction = [
    "Add catalog.csv or tag_examples.csv to ",
    h("code", data.folder),
    ", or accept some candidates.",
  ];
  return { element: renderEmptyState("No tags yet", instruction) };
}
