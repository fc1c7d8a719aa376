/** @file A topic's segments and configs. */

import { topicPath, useRoute } from "./api.js";
import { bytes, count, largest, plural, time } from "./format.js";
import { html } from "./lib.js";
import { Badge, Bar, Card, Empty, Filter, matches, shown } from "./parts.js";
import { amend, topicLink, withQuery } from "./place.js";
import { Table } from "./table.js";

/** @typedef {{ baseOffset: number, endOffset: number, sizeBytes: number, maxTimestamp: number }} Segment */
/** @typedef {{ name: string, value: string | null, source: string, documentation: string }} Config */

/** @type {Record<string, string>} */
const SOURCES = {
  topic: "This topic",
  broker: "The broker",
  cluster: "The cluster",
  file: "The broker's file",
};

/** @type {import("./table.js").Column<Config>[]} */
const CONFIG_COLUMNS = [
  {
    name: "Name",
    kind: "name",
    cell: (row) =>
      html`<span class="code">${row.name}</span>
        <div class="muted minor">${row.documentation.replaceAll("`", "")}</div>`,
  },
  { name: "Value", kind: "name", cell: (row) => html`<span class="code">${row.value}</span>` },
  {
    name: "Set by",
    kind: "minor",
    cell: ({ source }) =>
      source in SOURCES
        ? html`<${Badge} tone=${source === "topic" ? "good" : "plain"}>${SOURCES[source]}<//>`
        : html`<span class="muted">Default</span>`,
  },
];

/** @param {import("./topic.js").TabProps} props */
export function Configs({ topic, query }) {
  /** @param {{ configs: Config[] }} answer */
  const view = ({ configs }) => {
    const rows = configs
      .filter((config) => matches(config.name, query.filter))
      .sort(
        (one, other) =>
          Number(other.source === "topic") - Number(one.source === "topic") ||
          one.name.localeCompare(other.name),
      );
    return html`
      <${Card}
        title="Configs"
        aside=${html`<${Filter} label="Filter configs" value=${query.filter} />`}
      >
        ${rows.length > 0 ? html`<${Table} label="Configs" rows=${rows} columns=${CONFIG_COLUMNS} />` : html`<${Empty} title="No config has that in its name" />`}
      <//>
    `;
  };
  return shown(useRoute(`${topicPath(topic)}/configs`), view);
}

/** @param {{ topic: string, partition: string }} props */
function SegmentsOf({ topic, partition }) {
  /** @param {{ count: number, segments: Segment[] }} answer */
  const view = ({ count: all, segments }) => {
    const most = largest(segments.map((segment) => segment.sizeBytes));
    /** @type {import("./table.js").Column<Segment>[]} */
    const columns = [
      {
        name: "First offset",
        cell: (row) => html`
          <a href=${topicLink(topic, "records", { partition, from: "offset", at: row.baseOffset })}
            >${count(row.baseOffset)}</a
          >
          ${" "}${row === segments[0] && html`<${Badge} tone="plain">active<//>`}
        `,
      },
      {
        name: "Last offset",
        cell: (row) => count(row.endOffset > row.baseOffset ? row.endOffset - 1 : null),
      },
      {
        name: "Size",
        by: (row) => row.sizeBytes,
        cell: ({ sizeBytes: size }) =>
          html`<${Bar} value=${size} most=${most} text=${bytes(size)} />`,
      },
      { name: "Latest timestamp", kind: "minor", cell: (row) => time(row.maxTimestamp) },
    ];
    return html`
      <${Card}
        title="${plural(all, "segment")} on the leader"
        aside=${all > segments.length && html`<span class="muted">The newest ${count(segments.length)}</span>`}
      >
        ${all > 0 ? html`<${Table} label="Segments" rows=${segments} columns=${columns} />` : html`<${Empty} title="No files yet">A partition gets its first segment with its first record.<//>`}
      <//>
    `;
  };
  return shown(useRoute(withQuery(`${topicPath(topic)}/segments`, { partition }), true), view);
}

/** @param {import("./topic.js").TabProps} props */
export const Segments = ({ topic, query: { partition = "0" } }) => html`
  <div class="controls">
    <label>
      Partition
      <input
        type="number"
        min="0"
        defaultValue=${partition}
        onInput=${(/** @type {any} */ event) => amend({ partition: event.target.value, page: null })}
      />
    </label>
  </div>
  <${SegmentsOf} key=${partition} topic=${topic} partition=${partition} />
`;
