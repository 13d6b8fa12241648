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

const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex]";

/** As `fill`, but the focus passes to whatever takes the place of the control that had it. */
export function redraw(element, ...children) {
  const [focused, before] = [document.activeElement, [...element.querySelectorAll(FOCUSABLE)]];
  fill(element, children);
  if (!before.includes(focused)) return;
  const after = [...element.querySelectorAll(FOCUSABLE)];
  const twin = after.find((one) => one === focused || (one.href && one.href === focused.href));
  (twin ?? after[before.indexOf(focused)] ?? after.at(-1))?.focus({ preventScroll: true });
}

/** A handler that the second click of a double-click does not reach, since the page may have changed under it. */
export const singly = (handle) => (event) => (event.detail > 1 ? event.preventDefault() : handle(event));
