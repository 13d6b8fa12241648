// Building elements. A string always becomes a text node, never markup.

/** h("a.button", { href, onclick }, "Text", [more]). Attributes are optional; null and false are left out. */
export function h(selector, ...rest) {
  return build((tag) => document.createElement(tag), selector, rest);
}

export function svg(selector, ...rest) {
  return build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes).filter(([, value]) => isGiven(value))) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

const isGiven = (value) => value != null && value !== false;

export const address = (segments) => `#/${segments.map(encodeURIComponent).join("/").replaceAll("%40", "@")}`;

export const link = (segments, content, attributes) =>
  h("a", { href: address(segments), ...attributes }, content);

export function go(segments) {
  location.hash = address(segments);
}

/** Loads the present page again. */
export const refresh = () => dispatchEvent(new Event("refresh"));
