// The Models view: scores with their evaluation data, learning curves, and the most frequent errors.

import { renderLearningCurve } from "#page/charts.js";
import { renderCard, renderEmptyState, renderMetric, renderNote, renderTable } from "#page/components.js";
import { h } from "#page/dom.js";
import { formatCount, formatNumber, formatScore } from "#page/format.js";

const TASKS = {
  interests: {
    title: "Interests model",
    scoreLabels: { novel_f: "novel F1", ents_f: "F1, all phrases", ents_p: "precision", ents_r: "recall" },
  },
  opinions: {
    title: "Opinions model",
    scoreLabels: {
      aspect_f: "aspect F1",
      sentiment_f: "sentiment F1",
      category_f: "category F1",
      triplet_f: "triplet F1",
    },
  },
};
const SCORE_TOOLTIPS = {
  novel_f: "On phrases that are not in the catalogue: how well the model finds new ones.",
  aspect_f: "The words for what the opinion is about are exactly right.",
  sentiment_f: "The aspect and its polarity are both right.",
  category_f: "The aspect and its category are both right.",
  triplet_f: "The aspect, the opinion's words and the polarity are all right.",
};
const MAX_ERRORS = 10;

export function createModelsView(data) {
  const cards = Object.keys(TASKS)
    .filter((task) => data.models[task])
    .map((task) => renderModelCard(TASKS[task], data.models[task]));
  if (cards.length) return { element: h("div.stack", cards) };
  const instruction = ["Run ", h("code", "spacy project run all"), " to train and score them."];
  return { element: renderEmptyState("No model has been scored", instruction) };
}

/** `measured_on` is a noun phrase if `measured_on_gold` is true, and a clause if it is false. */
function describeEvaluationData({ measured_on: description, measured_on_gold: isGold }) {
  if (!description) return "Measured on unknown data";
  // Metrics written by version 0.2.0 lack `measured_on_gold`. This prefix fits both forms.
  if (isGold == null) return `Data: ${description}`;
  return isGold ? `Measured on ${description}` : description[0].toUpperCase() + description.slice(1);
}

function renderModelCard({ title, scoreLabels }, { metrics, curves }) {
  const scores = Object.entries(scoreLabels)
    .filter(([name]) => metrics[name] != null)
    .map(([name, label]) => renderMetric(formatScore(metrics[name]), label, SCORE_TOOLTIPS[name]));
  const labelRows = Object.entries(metrics.ents_per_type ?? {}).map(([label, { p, r, f }]) => [
    label,
    ...[p, r, f].map(formatScore),
  ]);
  const errorRows = (metrics.errors ?? [])
    .toSorted((a, b) => b.count - a.count)
    .slice(0, MAX_ERRORS)
    .map(({ text, kind, count }) => [text, kind.replaceAll("_", " "), formatNumber(count)]);
  const charts = Object.entries(curves).map(([name, points]) => [
    h("h3", `Learning curve: ${name}`),
    renderLearningCurve(name, points),
  ]);
  return renderCard(
    title,
    h(
      "p.evaluation-data",
      describeEvaluationData(metrics),
      metrics.texts > 0 && ` (${formatCount(metrics.texts, "text")})`,
    ),
    scores.length > 0 && h("div.metrics.borderless", scores),
    metrics.verdict && renderNote(metrics.verdict),
    h(
      "div.overview",
      h("div", charts.length ? charts : renderNote("No learning curve was saved.")),
      h(
        "div",
        labelRows.length > 1 && [h("h3", "By label"), renderTable(["Label", "Precision", "Recall", "F1"], labelRows)],
        h("h3", "Commonest errors"),
        errorRows.length ? renderTable(["Text", "Error", "Times"], errorRows) : renderNote("None were recorded."),
      ),
    ),
  );
}
