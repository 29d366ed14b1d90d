// Stateless components that several views share.

import { h } from "#page/dom.js";

export const POLARITY_SIGNS = { positive: "+", negative: "−", neutral: "·" };

/** Render a button. `shortcut` is only displayed: keyboard.js handles the key. */
export function renderButton(label, onclick, { className = "", shortcut, ...attributes } = {}) {
  const hint = shortcut && h("kbd", { "aria-hidden": true }, shortcut);
  return h(`button.${className}`, { type: "button", onclick, ...attributes }, label, hint);
}

export const renderCard = (title, ...children) => h("section.card", h("h2", title), children);
export const renderNote = (...children) => h("p.note", children);
export const renderEmptyState = (title, ...children) => h("div.empty", h("h2", title), h("p", children));
export const renderMetric = (value, label, title) => h("div.metric", { title }, h("strong", value), h("span", label));
export const getPolarityClass = (polarity) => (polarity in POLARITY_SIGNS ? polarity : "");
export const renderPolarityPill = (polarity, ...children) => h(`span.pill.${getPolarityClass(polarity)}`, children);

/** Render the empty state of a job that is disabled because the language lacks `fileNames`. */
export function renderDisabledJob(data, jobName, fileNames) {
  const instruction = [
    `Add ${fileNames} to `,
    h("code", data.folder),
    ", and run ",
    h("code", "spacy project run all"),
    ".",
  ];
  return renderEmptyState(`${jobName} is off for ${data.name}`, instruction);
}

/** Render an array of [tag, reason] pairs. */
export function renderTagReasons(pairs) {
  return h(
    "dl.reasons",
    pairs.map(([tag, reason]) => [h("dt", h("span.pill.tag", tag)), h("dd.note", reason)]),
  );
}

/**
 * Return the nodes of `sentence` with the first match of any of `surfaceForms` in a <mark>. Whole words are preferred.
 * The text before the match is truncated to `maxPrefixLength` characters.
 */
export function markPhrase(sentence, surfaceForms, maxPrefixLength = Infinity) {
  const pattern = surfaceForms
    .toSorted((a, b) => b.length - a.length)
    .map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"))
    .join("|");
  const match =
    new RegExp(`(?<!\\p{L})(?:${pattern})(?!\\p{L})`, "iu").exec(sentence) ?? new RegExp(pattern, "iu").exec(sentence);
  if (!match) return sentence;
  const prefix = sentence.slice(0, match.index);
  const truncatedPrefix =
    prefix.length > maxPrefixLength ? `…${prefix.slice(-maxPrefixLength).replace(/^\S*\s/, "")}` : prefix;
  return [truncatedPrefix, h("mark", match[0]), sentence.slice(match.index + match[0].length)];
}

export function renderTable(header, rows) {
  const renderRow = (cellTagName, cells) =>
    h(
      "tr",
      cells.map((cell) => h(cellTagName, cell)),
    );
  const bodyRows = rows.map((row) => renderRow("td", row));
  return h("div.scrollable", h("table", h("thead", renderRow("th", header)), h("tbody", bodyRows)));
}

/** Render a <select> of [value, text] `options`. It loses focus after a change, so that shortcuts work again. */
export function renderDropdown(label, options, selectedValue, onChange) {
  const optionElements = options.map(([value, text]) =>
    h("option", { value, selected: value === selectedValue }, text),
  );
  const onchange = ({ target }) => {
    onChange(target.value);
    target.blur();
  };
  return h("select", { "aria-label": label, onchange }, optionElements);
}

export function renderSearchBox(label, onInput) {
  const onkeydown = (event) => {
    if (!["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.target.blur();
  };
  const oninput = (event) => onInput(event.target.value);
  return h("input.search", { type: "search", placeholder: label, "aria-label": label, onkeydown, oninput });
}
