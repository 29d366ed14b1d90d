// An autocomplete input for choosing a tag.

import { h, setChildren } from "#page/dom.js";
import { foldText } from "#page/format.js";

const MAX_SUGGESTIONS = 6;

/** Return {element, getSelectedTag} for a picker of the keys of `groupsByTag`, with `initialQuery` in its input. */
export function createTagPicker(groupsByTag, initialQuery) {
  const tags = [...groupsByTag.keys()].map((name) => ({ name, searchText: foldText(name) }));
  const listbox = h("div.options", { role: "listbox", "aria-label": "Tags" });
  let suggestions = [];
  let selectedIndex = 0;

  function renderOption(name, index) {
    const onclick = () => {
      selectedIndex = index;
      input.form.requestSubmit();
    };
    const attributes = { role: "option", "aria-selected": index === selectedIndex, onclick };
    return h("div", attributes, h("span", name), h("small", groupsByTag.get(name)));
  }

  function updateSuggestions() {
    const query = foldText(input.value.trim());
    // An exact match sorts first, then the earliest match, then the shortest name.
    const getSortKey = ({ name, searchText }) =>
      name === input.value ? -1 : searchText.indexOf(query) + searchText.length / 1000;
    const matches = tags
      .filter(({ searchText }) => searchText.includes(query))
      .sort((a, b) => getSortKey(a) - getSortKey(b));
    suggestions = matches.slice(0, MAX_SUGGESTIONS).map(({ name }) => name);
    selectedIndex = 0;
    setChildren(listbox, suggestions.map(renderOption));
  }

  function onkeydown(event) {
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!offset || !suggestions.length) return;
    event.preventDefault();
    selectedIndex = (selectedIndex + offset + suggestions.length) % suggestions.length;
    setChildren(listbox, suggestions.map(renderOption));
  }

  const input = h("input", {
    value: initialQuery,
    "aria-label": "Tag",
    placeholder: "Search tags",
    oninput: updateSuggestions,
    onkeydown,
  });
  updateSuggestions();
  return { element: [input, listbox], getSelectedTag: () => suggestions[selectedIndex] };
}
