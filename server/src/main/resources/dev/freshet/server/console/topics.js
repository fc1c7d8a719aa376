/** @file The list of topics. */

import { useRoute } from "./api.js";
import { bytes, count, largest, plural, rate } from "./format.js";
import { html } from "./lib.js";
import { Badge, Bar, Card, Empty, Filter, Health, matches, shown } from "./parts.js";
import { topicLink } from "./place.js";
import { Table } from "./table.js";

/**
 * @typedef {object} Topic
 * @property {string} name
 * @property {boolean} internal
 * @property {number} partitions
 * @property {number} replicas
 * @property {string} health
 * @property {number} offsets
 * @property {number | null} sizeBytes
 * @property {number | null} recordsPerSecond
 */

/**
 * The columns of bars, for rows of topics or of partitions.
 * @template {{ sizeBytes: number | null, recordsPerSecond: number | null }} R
 * @param {R[]} rows
 * @returns {import("./table.js").Column<R>[]}
 */
export function sizeAndRate(rows) {
  const biggest = largest(rows.map((row) => row.sizeBytes));
  const busiest = largest(rows.map((row) => row.recordsPerSecond));
  return [
    {
      name: "Size",
      by: (row) => row.sizeBytes,
      cell: ({ sizeBytes: size }) =>
        html`<${Bar} value=${size} most=${biggest} text=${bytes(size)} />`,
    },
    {
      name: "Records/s",
      by: (row) => row.recordsPerSecond,
      cell: ({ recordsPerSecond: value }) =>
        html`<${Bar} kind="second" value=${value} most=${busiest} text=${rate(value)} />`,
    },
  ];
}

/**
 * @param {Topic[]} rows
 * @returns {import("./table.js").Column<Topic>[]}
 */
const columnsFor = (rows) => [
  {
    name: "Topic",
    kind: "name",
    by: (row) => row.name,
    cell: (row) =>
      html`<a href=${topicLink(row.name)}>${row.name}</a>
        ${row.internal && html`<${Badge} tone="plain">internal<//>`}`,
  },
  {
    name: "Partitions",
    kind: "number minor",
    by: (row) => row.partitions,
    cell: (row) => count(row.partitions),
  },
  { name: "Replicas", kind: "number minor", cell: (row) => row.replicas },
  {
    name: "Offsets",
    kind: "number minor",
    by: (row) => row.offsets,
    cell: (row) => count(row.offsets),
  },
  ...sizeAndRate(rows),
  { name: "State", kind: "minor", cell: (row) => html`<${Health} health=${row.health} />` },
];

/** @param {import("./place.js").Place} place */
export function Topics({ query }) {
  /** @param {{ topics: Topic[] }} answer */
  const view = ({ topics }) => {
    const rows = topics
      .filter((topic) => matches(topic.name, query.filter))
      .sort((one, other) => Number(one.internal) - Number(other.internal));
    return html`
      <${Card}
        title=${plural(rows.length, "topic")}
        aside=${html`<${Filter} label="Filter topics" value=${query.filter} />`}
      >
        ${
          rows.length > 0
            ? html`<${Table} label="Topics" rows=${rows} columns=${columnsFor(rows)} />`
            : topics.length > 0
              ? html`<${Empty} title="No topic has that in its name" />`
              : html`<${Empty} title="No topics yet"
                  >A topic appears here once it is created, if your ACLs let you describe it.<//
                >`
        }
      <//>
    `;
  };
  return html`<h1>Topics</h1>
    ${shown(useRoute("topics", true), view)}`;
}
