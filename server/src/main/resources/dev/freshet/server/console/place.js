/** @file Where the user is. All of it is in the URL's fragment, so that a link can be shared. */

import { useEffect, useState } from "./lib.js";

/** @typedef {Record<string, string | number | null | undefined>} Query */
/** @typedef {{ path: string[], query: Record<string, string> }} Place */

/**
 * A path with a query, from which empty values are left out.
 * @param {string} path
 * @param {Query} query
 */
export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text ? `${path}?${text}` : path;
}

/**
 * @param {string} topic
 * @param {string} [tab]
 * @param {Query} [query]
 */
export const topicLink = (topic, tab = "", query = {}) =>
  withQuery(`#/topics/${encodeURIComponent(topic)}${tab && "/" + tab}`, query);

/** @param {string} id */
export const groupLink = (id) => withQuery("#/group", { id });

/** @returns {Place} */
export function here() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return {
    // No topic has a name that needs decoding.
    path: path.split("/").filter(Boolean),
    query: Object.fromEntries(new URLSearchParams(query.join("?"))),
  };
}

/**
 * This place with some of its query changed.
 * @param {Query} changes
 */
export function amended(changes) {
  const { path, query } = here();
  return withQuery("#/" + path.join("/"), { ...query, ...changes });
}

/**
 * Changes the query without adding a step to the history.
 * @param {Query} changes
 */
export function amend(changes) {
  location.replace(amended(changes));
}

export function usePlace() {
  const [place, setPlace] = useState(here());
  useEffect(() => {
    const follow = () => setPlace(here());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return place;
}
