// DOM construction. Strings always become text nodes, so user text is never parsed as markup.

/**
 * Create an element, hyperscript style: h("tag.class.class", attributes, ...children).
 * `attributes` is optional, and its keys that start with "on" are event listeners.
 */
export function h(selector, ...args) {
  const [tagName, ...classNames] = selector.split(".");
  const element = document.createElement(tagName);
  element.className = classNames.filter(Boolean).join(" ");
  const attributes = args[0]?.constructor === Object ? args.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, name.startsWith("aria-") ? "true" : "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return setChildren(element, ...args);
}

/** Replace the children of `element` and return it. Arrays are flattened, and falsy values other than 0 are skipped. */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const getElement = (id) => document.getElementById(id);
