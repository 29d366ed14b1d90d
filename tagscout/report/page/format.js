// Number and text formatting.

const MISSING_VALUE = "–";

export const formatNumber = (value) => (value == null ? MISSING_VALUE : value.toLocaleString("en"));
export const formatPercent = (fraction) => (fraction == null ? MISSING_VALUE : `${Math.round(100 * fraction)}%`);
export const formatScore = (fraction) => (fraction == null ? MISSING_VALUE : (100 * fraction).toFixed(1));
export const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Return `text` in lower case and without diacritics, for searching. */
export const foldText = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
