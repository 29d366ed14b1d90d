// The Products view: each product's tags, and its highlights with their quotes.

import {
  getPolarityClass,
  POLARITY_SIGNS,
  renderButton,
  renderDisabledJob,
  renderDropdown,
  renderEmptyState,
  renderNote,
  renderPolarityPill,
  renderSearchBox,
  renderTagReasons,
} from "#page/components.js";
import { h, setChildren } from "#page/dom.js";
import { foldText, formatCount, formatNumber } from "#page/format.js";
import { openDialog } from "#page/overlays.js";
import { VirtualList } from "#page/virtual-list.js";

const FILTER_OPTIONS = [
  ["", "All products"],
  ["highlights", "With highlights"],
  ["complaints", "With complaints"],
  ["untagged", "Without tags"],
];
const FILTER_PREDICATES = {
  "": () => true,
  highlights: (product) => product.highlights.length,
  complaints: (product) => product.highlights.some(({ polarity }) => polarity === "negative"),
  untagged: (product) => !product.tags.length,
};

const getProductName = (product) => product.name || `Product ${product.id}`;
const getTagNames = (product) => product.tags.map(([tag]) => tag);
const getHighlightPhrases = (product) => product.highlights.map(({ phrase }) => phrase);

export function createProductsView(data) {
  if (!data.products) return { element: renderDisabledJob(data, "Tag and Highlight", "products.csv or reviews.csv") };
  const { rows: products, total, review_tags: reviewTags } = data.products;
  for (const product of products) {
    product.searchText = foldText(
      [product.id, product.name, ...getTagNames(product), ...getHighlightPhrases(product)].join("\n"),
    );
  }
  const filters = { query: "", predicateName: "" };
  const detailElement = h("div.detail.card");
  const headerElement = h("div.list-header");
  const list = new VirtualList({
    label: "Products",
    renderItem: renderProductRow,
    renderEmpty: () => renderEmptyState("Nothing here", "No product matches."),
    onCursorMove: (product) =>
      setChildren(detailElement, h("div.detail-body", product && renderProductDetail(data, product))),
  });

  function applyFilters(changes) {
    const { query, predicateName } = Object.assign(filters, changes);
    const terms = foldText(query).split(/\s+/);
    const matchesQuery = (product) => terms.every((term) => product.searchText.includes(term));
    list.setItems(products.filter(FILTER_PREDICATES[predicateName]).filter(matchesQuery));
    const truncationNote =
      total > products.length && ` (the page has ${formatNumber(products.length)} of ${formatNumber(total)})`;
    setChildren(
      headerElement,
      h("span.grow", formatCount(list.items.length, "product"), truncationNote),
      reviewTags.length > 0 &&
        renderButton("Review tags", () => openReviewTagDialog(reviewTags), { className: "link" }),
    );
  }

  const controls = h(
    "div.controls",
    renderSearchBox("Search products", (query) => applyFilters({ query })),
    renderDropdown("Show", FILTER_OPTIONS, "", (predicateName) => applyFilters({ predicateName })),
  );
  applyFilters({});
  const panel = h("section.panel.card", controls, headerElement, list.element);
  return { element: h("div.split-view.products", panel, detailElement), keyBindings: list.keyBindings };
}

function renderProductRow(product) {
  const labels = product.tags.length ? getTagNames(product) : getHighlightPhrases(product);
  return h(
    "div.grow",
    h("div.row-title", h("strong", { dir: "auto" }, getProductName(product))),
    h("div.row-subtitle", labels.join(" · ") || "No tags"),
  );
}

function renderProductDetail(data, product) {
  const noTagsMessage = data.products.tagged
    ? "No tag fits this product."
    : `Tag is off. Add products.csv to ${data.folder} to turn it on.`;
  const noHighlightsMessage = data.products.highlighted
    ? "Its reviews give no highlight."
    : `Highlight is off. Add reviews.csv to ${data.folder} to turn it on.`;
  return [
    h("h2", { dir: "auto" }, getProductName(product)),
    product.name && renderNote(product.id),
    h("h3", "Tags"),
    product.tags.length ? renderTagReasons(product.tags) : renderNote(noTagsMessage),
    h("h3", "Highlights"),
    product.highlights.length ? product.highlights.map(renderHighlight) : renderNote(noHighlightsMessage),
  ];
}

function renderHighlight({ phrase, polarity, category, count, positive, negative, quotes }) {
  const countPills =
    positive > 0 && negative > 0
      ? [
          renderPolarityPill("positive", `${formatNumber(positive)} positive`),
          renderPolarityPill("negative", `${formatNumber(negative)} negative`),
        ]
      : renderPolarityPill(polarity, `${formatNumber(count)} ${polarity}`);
  const renderQuote = ([text, quotePolarity]) =>
    h(`blockquote.${getPolarityClass(quotePolarity ?? polarity)}`, { dir: "auto" }, text);
  const title = h("div.title", h("strong", { dir: "auto" }, phrase), countPills, category && h("small", category));
  return h("div.highlight", title, quotes.map(renderQuote));
}

function openReviewTagDialog(reviewTags) {
  const pills = reviewTags.map(({ phrase, polarity, count }) =>
    renderPolarityPill(polarity, `${POLARITY_SIGNS[polarity] ?? ""} ${phrase}`, h("span.count", count)),
  );
  openDialog("Review tags", [
    renderNote("The commonest of the tags that a reviewer is offered. All are in review_tags.csv."),
    h("div.pills", pills),
  ]);
}
