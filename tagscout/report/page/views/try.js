// The Try view, only on the served page: sends any text to the language's models.

import { callApi } from "#page/api.js";
import { renderCard, renderNote, renderPolarityPill, renderTable, renderTagReasons } from "#page/components.js";
import { h, setChildren } from "#page/dom.js";

const MAX_TEXT_LENGTH = 5000;
const ANALYSES = [
  ["Interests", analyzeInterests],
  ["Opinions", analyzeOpinions],
  ["Tags, if it were a product", analyzeTags],
];

/** Render `text` with each of `spans` in a <mark>. Their offsets count code points, not UTF-16 code units. */
function renderMarkedText(text, spans) {
  const codePoints = [...text];
  const children = [];
  let offset = 0;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start < offset) continue;
    children.push(codePoints.slice(offset, start).join(""), h("mark", codePoints.slice(start, end).join("")));
    offset = end;
  }
  return h("blockquote.marked-text", { dir: "auto" }, children, codePoints.slice(offset).join(""));
}

async function analyzeInterests(lang, text) {
  const [mentions] = (await callApi(`${lang}/interests`, { texts: [text] })).results;
  return mentions.length ? renderMarkedText(text, mentions) : renderNote("None found.");
}

async function analyzeOpinions(lang, text) {
  const [opinions] = (await callApi(`${lang}/opinions`, { texts: [text] })).results;
  const rows = opinions.map(({ aspect, opinion, polarity, category }) => [
    aspect ?? h("small", "implied"),
    opinion,
    renderPolarityPill(polarity, polarity),
    category,
  ]);
  return rows.length ? renderTable(["About", "Opinion", "Polarity", "Category"], rows) : renderNote("None found.");
}

async function analyzeTags(lang, text) {
  const { tags } = await callApi(`${lang}/tags`, { description: text });
  const pairs = tags.filter(({ assigned }) => assigned).map(({ tag, reason }) => [tag, reason]);
  return pairs.length ? renderTagReasons(pairs) : renderNote("No tag fits.");
}

export function createTryView(data) {
  const resultsElement = h("div.stack", { "aria-live": "polite" });
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const textarea = h("textarea", {
    rows: 4,
    dir: "auto",
    required: true,
    maxlength: MAX_TEXT_LENGTH,
    "aria-label": "Text",
    placeholder: `A review or a product's description, in ${data.name}`,
    onkeydown,
  });
  const renderAnalysis = ([title, analyzeText]) => {
    const output = h("div", renderNote("Working…"));
    analyzeText(data.lang, textarea.value)
      .catch((error) => renderNote(error.message))
      .then((content) => setChildren(output, content));
    return renderCard(title, output);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    setChildren(resultsElement, ANALYSES.map(renderAnalysis));
  };
  const footer = h("div.title", h("button.primary", "Analyse"), h("a", { href: "docs" }, "API documentation"));
  const form = h("form.try-form", { onsubmit }, textarea, footer);
  return { element: h("div.stack.narrow", renderCard("Try any text", form), resultsElement) };
}
