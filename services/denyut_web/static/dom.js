// Building elements. Text only ever goes in as text, so news can never become markup.

/** `h("a.button", {href, onclick}, "text", child)`. Children that are null or false are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.classList.add(...classes);
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Makes a change that replaces elements, and gives the focus to the twin of the one that had it. */
export function keepingFocus(change) {
  const id = document.activeElement?.id;
  change();
  if (id && document.activeElement?.id !== id) document.getElementById(id)?.focus({ preventScroll: true });
}

export function card(title, ...children) {
  return h("section.card", h("h2", title), children);
}
