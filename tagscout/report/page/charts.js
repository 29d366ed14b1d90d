// Charts in the page's colours. `Chart` is the global that vendor/chart.umd.min.js defines.

import { h } from "#page/dom.js";
import { formatCount, formatNumber } from "#page/format.js";

const getThemeColor = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const getLabelFont = () => `12px ${Chart.defaults.font.family}`;

function buildAxis(title, overrides) {
  return {
    type: "linear",
    title: { display: true, text: title },
    grid: { color: getThemeColor("border") },
    border: { display: false },
    ...overrides,
  };
}

function renderChart(label, config) {
  Object.assign(Chart.defaults, { color: getThemeColor("muted"), animation: false, maintainAspectRatio: false });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  const canvas = h("canvas", { role: "img", "aria-label": label });
  // Chart.js measures the canvas's parent, so construction is deferred until the caller has attached it.
  queueMicrotask(() => {
    for (const chart of Object.values(Chart.instances)) if (!chart.canvas.isConnected) chart.destroy();
    if (canvas.isConnected) new Chart(canvas, config);
  });
  return h("div.chart", canvas);
}

/** Render the product scores for a tag. The y axis is logarithmic because few products exceed `cutoff`. */
export function renderScoreHistogram({ tag, cutoff, histogram: { edges, counts } }) {
  const binCenters = counts.map((_, bin) => (edges[bin] + edges[bin + 1]) / 2);
  const cutoffPlugin = {
    id: "cutoff",
    afterDatasetsDraw({ ctx, chartArea, scales }) {
      if (cutoff == null) return;
      const x = Math.min(scales.x.getPixelForValue(cutoff), chartArea.right);
      ctx.save();
      Object.assign(ctx, {
        fillStyle: getThemeColor("text"),
        font: getLabelFont(),
        textAlign: x > chartArea.right - 80 ? "right" : "left",
      });
      ctx.fillRect(x - 1, chartArea.top, 2, chartArea.height);
      ctx.fillText(` cutoff ${cutoff.toFixed(2)} `, x, chartArea.top + 10);
      ctx.restore();
    },
  };
  const data = binCenters.map((x, bin) => ({ x, y: counts[bin] || null }));
  const backgroundColor = binCenters.map((score) =>
    getThemeColor(cutoff != null && score >= cutoff ? "accent" : "faint"),
  );
  const formatTick = (value) => (Number.isInteger(Math.log10(value)) ? formatNumber(value) : null);
  const formatTooltip = ([{ dataIndex }]) =>
    `Score ${edges[dataIndex].toFixed(2)} to ${edges[dataIndex + 1].toFixed(2)}`;
  return renderChart(`Scores for ${tag}, with the cutoff`, {
    type: "bar",
    data: { datasets: [{ label: "Products", data, backgroundColor, categoryPercentage: 1, borderRadius: 2 }] },
    options: {
      plugins: { legend: { display: false }, tooltip: { callbacks: { title: formatTooltip } } },
      scales: {
        x: buildAxis("Score", { min: edges[0], max: edges.at(-1), offset: false, grid: { display: false } }),
        y: buildAxis("Products (log scale)", { type: "logarithmic", min: 0.6, ticks: { callback: formatTick } }),
      },
    },
    plugins: [cutoffPlugin],
  });
}

/** Greedy label placement: in dataset order, each label takes the first side of its bubble that has no collision. */
const bubbleLabelPlugin = {
  id: "labels",
  afterDatasetsDraw(chart) {
    const { ctx } = chart;
    const labelBoxes = [];
    ctx.save();
    Object.assign(ctx, { font: getLabelFont(), textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    Object.assign(ctx, { fillStyle: getThemeColor("text"), strokeStyle: getThemeColor("card"), lineWidth: 3 });
    for (const [index, { x, y }] of chart.getDatasetMeta(0).data.entries()) {
      const { tag, r: radius } = chart.data.datasets[0].data[index];
      const halfWidth = ctx.measureText(tag.tag).width / 2 + 3;
      const isAvailable = ([labelX, labelY]) =>
        labelX > halfWidth &&
        labelX < chart.width - halfWidth &&
        labelBoxes.every(
          (box) => Math.abs(box.x - labelX) > box.halfWidth + halfWidth || Math.abs(box.y - labelY) > 14,
        );
      const position = [
        [x, y - radius - 7],
        [x, y + radius + 8],
        [x + radius + halfWidth, y],
        [x - radius - halfWidth, y],
      ].find(isAvailable);
      if (!position) continue;
      labelBoxes.push({ x: position[0], y: position[1], halfWidth });
      ctx.strokeText(tag.tag, ...position);
      ctx.fillText(tag.tag, ...position);
    }
    ctx.restore();
  },
};

/** Render a bubble chart of `tags`, which must be sorted by descending `assigned`. A click calls `onSelect(tag)`. */
export function renderTagMap(tags, onSelect) {
  const maxAssigned = Math.max(1, tags[0].assigned ?? 0);
  const data = tags.map((tag) => ({
    x: tag.x,
    y: tag.y,
    r: 3 + 10 * Math.sqrt((tag.assigned ?? 0) / maxAssigned),
    tag,
  }));
  const formatTooltip = ({ raw }) => `${raw.tag.tag}: ${formatCount(raw.tag.assigned ?? 0, "product")}`;
  const accentColor = getThemeColor("accent");
  return renderChart("Map of the tags", {
    type: "bubble",
    data: { datasets: [{ data, backgroundColor: `${accentColor}44`, borderColor: accentColor, clip: false }] },
    options: {
      layout: { padding: 30 },
      scales: { x: { display: false, bounds: "data" }, y: { display: false, bounds: "data" } },
      plugins: { legend: { display: false }, tooltip: { displayColors: false, callbacks: { label: formatTooltip } } },
      onClick: (_, [bubble]) => bubble && onSelect(data[bubble.index].tag),
    },
    plugins: [bubbleLabelPlugin],
  });
}

export function renderLearningCurve(name, points) {
  const buildDataset = (label, yAxisID, colorName, getValue) => ({
    label,
    yAxisID,
    borderColor: getThemeColor(colorName),
    backgroundColor: getThemeColor(colorName),
    borderWidth: 2,
    pointRadius: 2,
    data: points.map((point) => ({ x: point.step, y: getValue(point) })),
  });
  const datasets = [
    buildDataset("Dev F1", "y", "accent", (point) => (point.dev_f == null ? null : 100 * point.dev_f)),
    buildDataset("Training loss", "loss", "faint", (point) => point.loss),
  ];
  return renderChart(`Learning curve: ${name}`, {
    type: "line",
    data: { datasets },
    options: {
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { align: "end", labels: { boxWidth: 12, boxHeight: 2 } } },
      scales: {
        x: buildAxis("Step", { grid: { display: false }, bounds: "data", ticks: { precision: 0 } }),
        y: buildAxis("Dev F1", { min: 0, max: 100 }),
        loss: buildAxis("Loss", { position: "right", min: 0, grid: { display: false } }),
      },
    },
  });
}
