/** @file The frame around every page, and which page a place has. */

import { Group } from "./group.js";
import { Groups } from "./groups.js";
import { html, render, useEffect, useErrorBoundary, useRef, useState } from "./lib.js";
import { Overview } from "./overview.js";
import { Empty, Failed } from "./parts.js";
import { usePlace } from "./place.js";
import { Topic } from "./topic.js";
import { Topics } from "./topics.js";

/** @typedef {import("./place.js").Place} Place */

const SECTIONS = { Overview: "#/", Topics: "#/topics", Groups: "#/groups" };
const THEME_KEY = "freshet-theme";

const Nowhere = () => html`
  <h1>Not found</h1>
  <div class="card">
    <${Empty} title="The console has no such page"><a href="#/">Go to the overview</a><//>
  </div>
`;

/**
 * @param {Place} place
 * @returns {[string, string, (place: Place) => unknown]} its section, title and component
 */
function pageAt({ path: [section, topic], query }) {
  switch (section) {
    case undefined:
      return ["Overview", "Overview", Overview];
    case "topics":
      return ["Topics", topic ?? "Topics", topic ? Topic : Topics];
    case "groups":
      return ["Groups", "Groups", Groups];
    case "group":
      return ["Groups", query.id ?? "", Group];
    default:
      return ["", "Not found", Nowhere];
  }
}

/** The theme is the system's until the user chooses the other. */
function ThemeButton() {
  const [chosen, setChosen] = useState(localStorage.getItem(THEME_KEY) ?? "");
  document.documentElement.style.colorScheme = chosen;
  const change = () => {
    const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
    const next = chosen === other ? "" : other;
    localStorage.setItem(THEME_KEY, next);
    setChosen(next);
  };
  return html`<button
    class="theme"
    aria-label="Switch between light and dark"
    title="Light or dark"
    onClick=${change}
  />`;
}

/** @param {{ children: unknown }} props */
function Guarded({ children }) {
  const [fault, reset] = useErrorBoundary();
  return fault
    ? html`<${Failed} failure=${{ status: 500, message: String(fault) }} retry=${reset} />`
    : children;
}

/** @param {KeyboardEvent} event */
function focusSearch(event) {
  const field = /** @type {HTMLElement | null} */ (document.querySelector("input[type=search]"));
  if (event.key === "/" && field && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    field.focus();
  }
}

function App() {
  const place = usePlace();
  const [section, title, Page] = pageAt(place);
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  const first = useRef(true);
  useEffect(() => {
    document.title = `${title} · Freshet`;
    if (!first.current) {
      main.current?.focus({ preventScroll: true }); // The link that had the focus may be gone.
      scrollTo(0, 0);
    }
    first.current = false;
  }, [section, title]);
  return html`
    <header class="top">
      <a class="brand" href="#/"><img src="console/icon.svg" alt="" /><span>Freshet</span></a>
      <nav aria-label="Sections">
        ${Object.entries(SECTIONS).map(([name, link]) => html`<a href=${link} aria-current=${name === section ? "page" : undefined}>${name}</a>`)}
      </nav>
      <${ThemeButton} />
    </header>
    <main tabindex="-1" ref=${main}>
      <${Guarded} key=${section + "/" + title}><${Page} ...${place} /><//>
    </main>
  `;
}

addEventListener("keydown", focusSearch);
render(html`<${App} />`, document.body);
