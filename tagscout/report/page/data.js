// The results that document.py embeds in the page as JSON.

import { getElement } from "#page/dom.js";

/** Display names by language code. */
export const LANGUAGE_NAMES = JSON.parse(getElement("languages").textContent);
const languageCache = new Map();

/** Return the results for `lang`, which are parsed on first use. */
export function getLanguageData(lang) {
  if (!languageCache.has(lang)) {
    const data = { lang, ...JSON.parse(getElement(`data-${lang}`).textContent) };
    // Intl needs a BCP 47 tag: "pt-BR", not "pt_BR".
    data.locale = lang.replace("_", "-");
    for (const table of [data.candidates, data.products, data.tags?.sample]) {
      if (table) table.rows = convertRowsToRecords(table);
    }
    languageCache.set(lang, data);
  }
  return languageCache.get(lang);
}

function convertRowsToRecords({ columns, rows }) {
  return rows.map((cells) => {
    const record = {};
    columns.forEach((name, index) => {
      record[name] = cells[index];
    });
    return record;
  });
}
