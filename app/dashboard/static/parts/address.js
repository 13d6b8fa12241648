// Where the user is. The address holds the page and its choices, as in #/models/churn@2/suspects?offset=25.

import { searchOf } from "../api.js";
import { h } from "./dom.js";

const withQuery = (place, values) => [place, searchOf(values)].filter(Boolean).join("?");

/** A route is the segments of a path, and may end with an object for the query. */
export function address(route) {
  const segments = route.filter((part) => typeof part === "string").map(encodeURIComponent);
  const values = route.find((part) => typeof part === "object") ?? {};
  return withQuery(`#/${segments.join("/")}`, values).replaceAll("%40", "@");
}

export const link = (route, content, attributes) => h("a", { href: address(route), ...attributes }, content);

export const linkButton = (route, content) => link(route, content, { class: "button" });

export function go(route) {
  location.hash = address(route);
}

const here = () => new URL(location.hash.slice(1), location.origin);

export const segments = () => location.hash.slice(2).split("?")[0].split("/").map(decodeURIComponent);

export const query = {
  get: (name) => here().searchParams.get(name),
  /** Without loading the page again. Null removes a name. */
  set(values) {
    const all = { ...Object.fromEntries(here().searchParams), ...values };
    history.replaceState(null, "", address([...segments(), all]));
  },
};

/** Loads the present page again, and shows any notices over it. */
export const refresh = (...notices) => void dispatchEvent(new CustomEvent("refresh", { detail: notices }));
