// The entry point: routing between languages and views, and the global event listeners.

import { active, refreshActiveView } from "#page/active-view.js";
import { IS_SERVED } from "#page/api.js";
import { ChoiceStore } from "#page/choices.js";
import { renderEmptyState } from "#page/components.js";
import { getLanguageData, LANGUAGE_NAMES } from "#page/data.js";
import { getElement, h, setChildren } from "#page/dom.js";
import { handleKeydown } from "#page/keyboard.js";
import { downloadChoices, fetchSavedChoices, updateSaveStatus, uploadChoices } from "#page/saving.js";
import { readStorage, writeStorage } from "#page/storage.js";
import { createCandidatesView } from "#page/views/candidates.js";
import { createModelsView } from "#page/views/models.js";
import { createProductsView } from "#page/views/products.js";
import { createTagsView } from "#page/views/tags.js";
import { createTryView } from "#page/views/try.js";

// The first route is the default.
const ROUTES = [
  { path: "candidates", title: "Candidates", createView: createCandidatesView },
  { path: "tags", title: "Tags", createView: createTagsView },
  { path: "products", title: "Products", createView: createProductsView },
  { path: "models", title: "Models", createView: createModelsView },
  ...(IS_SERVED ? [{ path: "try", title: "Try", createView: createTryView }] : []),
];

/** Display the view that the URL fragment names, as #lang/path. */
async function openRoute() {
  const { hash } = location;
  const [requestedLang, requestedPath] = hash.slice(1).split("/");
  const langs = Object.keys(LANGUAGE_NAMES);
  const preferredLangs = [requestedLang, navigator.language, navigator.language.split("-")[0]];
  const lang = preferredLangs.find((code) => langs.includes(code)) ?? langs[0];
  const route = ROUTES.find(({ path }) => path === requestedPath) ?? ROUTES[0];
  // Fetch before rendering, so that candidates decided since the last run are not listed as undecided.
  if (IS_SERVED) await fetchSavedChoices(lang);
  if (hash !== location.hash) return;
  const data = getLanguageData(lang);
  Object.assign(active, { lang, route, view: route.createView(data) });
  getElement("language").value = lang;
  getElement("sample").hidden = !data.is_sample;
  const renderTab = ({ path, title }) =>
    h("a", { href: `#${lang}/${path}`, "aria-current": path === route.path && "page" }, title);
  setChildren(getElement("tabs"), ROUTES.map(renderTab));
  setChildren(getElement("view"), active.view.element).scrollTop = 0;
  document.title = `${route.title} · ${data.name} · Tagscout`;
}

function initializeHeader() {
  const languageSelect = getElement("language");
  const options = Object.entries(LANGUAGE_NAMES).map(([value, name]) => h("option", { value }, name));
  setChildren(languageSelect, options);
  languageSelect.onchange = () => {
    location.hash = `${languageSelect.value}/${active.route.path}`;
    languageSelect.blur();
  };
  const curatorInput = getElement("curator");
  curatorInput.value = readStorage("curator") ?? "";
  curatorInput.oninput = () => writeStorage("curator", curatorInput.value.trim());
  curatorInput.addEventListener("keydown", ({ key }) => key === "Enter" && curatorInput.blur());
  getElement("download").onclick = downloadChoices;
}

function handleChoiceChange() {
  refreshActiveView();
  updateSaveStatus();
  if (IS_SERVED) uploadChoices();
}

function handleStorageChange() {
  for (const store of ChoiceStore.instances.values()) store.loadFromStorage();
  refreshActiveView();
  updateSaveStatus();
}

function initializePage() {
  initializeHeader();
  ChoiceStore.onChange = handleChoiceChange;
  addEventListener("storage", handleStorageChange);
  addEventListener("hashchange", openRoute);
  addEventListener("keydown", handleKeydown);
  if (IS_SERVED) addEventListener("focus", () => active.lang && fetchSavedChoices(active.lang));
  openRoute();
  handleChoiceChange();
}

// Every module has loaded. Block all further scripts before rendering text, whose author may have read the nonce.
document.head.append(h("meta", { "http-equiv": "Content-Security-Policy", content: "script-src 'none'" }));

if (Object.keys(LANGUAGE_NAMES).length) {
  initializePage();
} else {
  const instruction = ["Run ", h("code", "spacy project run all"), ", and open this page again."];
  setChildren(document.body, renderEmptyState("No results yet", instruction));
}
