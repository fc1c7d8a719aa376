/** @file The small pieces that every page uses. */

import { html, useEffect, useRef } from "./lib.js";
import { amend } from "./place.js";

/** @typedef {import("./lib.js").View} View */
/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

/** @type {Record<number, string>} */
const FAILURES = { 0: "No connection", 401: "Not logged in", 403: "Not allowed", 404: "Not found" };

/** @type {Record<string, [Tone, string]>} */
const HEALTH = {
  fine: ["good", "In sync"],
  "under-replicated": ["warn", "Under-replicated"],
  "below-minimum": ["bad", "Too few in sync"],
  offline: ["bad", "Offline"],
};

/** @param {{ title: string, aside?: View, children: View }} props */
export const Card = ({ title, aside, children }) => html`
  <section class="card">
    <header>
      <h2>${title}</h2>
      ${aside}
    </header>
    ${children}
  </section>
`;

/** @param {{ figures: [string, View][] }} props */
export const Figures = ({ figures }) => html`
  <dl class="figures">
    ${figures.map(
      ([name, value]) =>
        html`<div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>
`;

/** @param {{ tone: Tone, children: View }} props */
export const Badge = ({ tone, children }) => html`<span class="badge ${tone}">${children}</span>`;

/** @param {{ health: string }} props */
export const Health = ({ health }) =>
  html`<${Badge} tone=${HEALTH[health][0]}>${HEALTH[health][1]}<//>`;

/** @param {{ tone: Tone, children: View }} props */
export const Notice = ({ tone, children }) =>
  html`<p class="notice ${tone}" role="status">${children}</p>`;

/** @param {{ title: string, children?: View }} props */
export const Empty = ({ title, children }) => html`
  <div class="empty"><strong>${title}</strong>${children && html`<p>${children}</p>`}</div>
`;

/** @param {{ value: number | null, most: number, text: string, kind?: string }} props */
export const Bar = ({ value, most, text, kind = "" }) => html`
  <span class="bar ${kind}">
    <span class="track"
      ><span style=${{ width: `${most && (100 * (value ?? 0)) / most}%` }}
    /></span>
    <span class="number">${text}</span>
  </span>
`;

/** @param {{ label: string, value?: string }} props */
export function Filter({ label, value = "" }) {
  const field = useRef(/** @type {any} */ (null));
  useEffect(() => {
    // While the user types, the address lags behind the field.
    if (document.activeElement !== field.current) {
      field.current.value = value;
    }
  }, [value]);
  const type = () => amend({ filter: field.current.value, page: null });
  return html`<input
    type="search"
    aria-label=${label}
    placeholder=${label}
    ref=${field}
    onInput=${type}
  />`;
}

/**
 * @param {string} name
 * @param {string} [filter]
 */
export const matches = (name, filter = "") => name.toLowerCase().includes(filter.toLowerCase());

/** @param {{ failure: import("./api.js").Failure, retry: () => void }} props */
export const Failed = ({ failure, retry }) => html`
  <div class="card empty" role="alert">
    <strong>${FAILURES[failure.status] ?? "That did not work"}</strong>
    <p>${failure.message}</p>
    <button onClick=${retry}>Try again</button>
  </div>
`;

/**
 * Shows what was loaded, or that it is on its way, or why it is not.
 * @template T
 * @param {import("./api.js").Loaded<T>} loaded
 * @param {(data: T) => View} view
 * @param {string} [waiting]
 */
export function shown({ data, failure, retry }, view, waiting = "Loading…") {
  if (data === undefined) {
    return failure
      ? html`<${Failed} failure=${failure} retry=${retry} />`
      : html`<p class="loading" role="status">${waiting}</p>`;
  }
  return html`
    ${failure && html`<${Notice} tone="bad">${failure.message} This page shows its last answer.<//>`}
    ${view(data)}
  `;
}
