/** @file The tab that reads and searches a topic's records. */

import { topicPath } from "./api.js";
import { MAX_KEPT, useFeed } from "./feed.js";
import { bytes, plural, ranges, time } from "./format.js";
import { html, useState } from "./lib.js";
import { Card, Empty, Failed, Notice } from "./parts.js";
import { topicLink, withQuery } from "./place.js";
import { RecordLine } from "./record.js";

const STARTS = {
  newest: "Newest",
  live: "Live tail",
  oldest: "Oldest",
  offset: "From an offset",
  time: "From a time",
};

/** @param {import("./topic.js").TabProps & { onSearch: () => void }} props */
function SearchForm({ topic, query, onSearch }) {
  const [from, setFrom] = useState(query.from ?? "newest");
  /** @param {HTMLFormElement} form */
  const search = (form) => {
    const { moment, ...given } = /** @type {Record<string, string>} */ (
      Object.fromEntries(new FormData(form))
    );
    const link = topicLink(topic, "records", {
      ...given,
      ...(moment && { at: Math.max(0, new Date(moment).getTime()) }),
    });
    link === location.hash ? onSearch() : location.assign(link);
  };
  /** @param {any} event */
  const submit = (event) => {
    event.preventDefault();
    search(event.target);
  };
  const at = query.from === from ? query.at : undefined;
  const moment = time(Number(at ?? Date.now() - 600_000))
    .slice(0, 19)
    .replace(" ", "T");
  return html`
    <form class="controls" onSubmit=${submit}>
      <label>
        Show
        <select
          name="from"
          value=${from}
          onChange=${(/** @type {any} */ event) => setFrom(event.target.value)}
        >
          ${Object.entries(STARTS).map(([value, text]) => html`<option value=${value}>${text}</option>`)}
        </select>
      </label>
      ${from === "offset" && html`<label>Offset <input name="at" type="number" min="0" required defaultValue=${at ?? 0} /></label>`}
      ${from === "time" && html`<label>Local time <input name="moment" type="datetime-local" step="1" required defaultValue=${moment} /></label>`}
      <label
        >Partition
        <input
          name="partition"
          type="number"
          min="0"
          placeholder="All"
          defaultValue=${query.partition}
      /></label>
      <label class="wide">Key is <input name="key" defaultValue=${query.key} /></label>
      <label class="wide">
        Contains
        <input
          name="text"
          type="search"
          maxlength="200"
          placeholder="In key, value or headers"
          defaultValue=${query.text}
        />
      </label>
      <button class="primary">Search</button>
    </form>
  `;
}

/**
 * What an empty list means.
 * @param {Record<string, string>} query
 * @param {number} unread
 */
function nothing({ from, key, text, at }, unread) {
  if (from === "live") {
    return html`<${Empty} title="Waiting for records"
      >New ones appear here as they are written.<//
    >`;
  }
  if (unread > 0) {
    return html`<${Empty} title="Nothing found so far"
      >A search reads a bounded part at a time.<//
    >`;
  }
  return key || text
    ? html`<${Empty} title="No record matches">The key must match exactly, and case counts.<//>`
    : html`<${Empty} title="No records"
        >${at ? "There is none from there on." : "None was written, or all were deleted."}<//
      >`;
}

/** @param {import("./topic.js").TabProps} props */
function Results({ topic, query }) {
  const { partition, from, at, key, text } = query;
  const live = from === "live";
  const [paused, setPaused] = useState(false);
  const path = withQuery(`${topicPath(topic)}/records`, {
    partition,
    from: live ? null : from,
    at,
    key,
    text,
  });
  const [{ records, last, failure, busy, ...work }, more] = useFeed(path, live, paused);
  if (!last) {
    return failure
      ? html`<${Failed} failure=${failure} retry=${more} />`
      : html`<p class="loading" role="status">Reading…</p>`;
  }
  const facts = [
    (key || text) &&
      `Searched ${plural(work.scannedRecords, "record")}, ${bytes(work.scannedBytes)}`,
    work.skipped > 0 && `${plural(work.skipped, "offset")} came too fast to show`,
    records.length === MAX_KEPT && `The list keeps ${MAX_KEPT} records`,
    !live && (last.unread > 0 ? `${plural(last.unread, "offset")} to go` : "No more to read"),
  ].filter(Boolean);
  const pause = html`<button onClick=${() => setPaused(!paused)}>
    ${paused ? "Resume" : "Pause"}
  </button>`;
  return html`
    ${failure && html`<${Notice} tone="bad">${failure.message}<//>`}
    ${last.unreadable.length > 0 && html`<${Notice} tone="warn">These partitions have no leader that answers, and are left out: ${ranges(last.unreadable)}.<//>`}
    <${Card}
      title=${plural(records.length, "record") + (live && !paused ? ", live" : "")}
      aside=${live && pause}
    >
      ${
        records.length === 0
          ? nothing(query, last.unread)
          : html`
              <div class="line heading" aria-hidden="true">
                <span>Partition @ offset</span><span>Local time</span><span>Key</span
                ><span>Value</span>
              </div>
              <div>
                ${records.map((record) => html`<${RecordLine} key="${record.partition}@${record.offset}" topic=${topic} record=${record} />`)}
              </div>
            `
      }
      ${
        facts.length > 0 &&
        html`
          <footer>
            <span role="status">${facts.join(" · ")}</span>
            ${!live && last.unread + last.unreadable.length > 0 && html`<button onClick=${more}>${busy ? "Reading…" : "Read on"}</button>`}
          </footer>
        `
      }
    <//>
  `;
}

/** @param {import("./topic.js").TabProps} props */
export function Records(props) {
  const [round, setRound] = useState(0);
  const search = JSON.stringify(props.query);
  return html`
    <${SearchForm} key=${search} ...${props} onSearch=${() => setRound(round + 1)} />
    <${Results} key=${round + search} ...${props} />
  `;
}
