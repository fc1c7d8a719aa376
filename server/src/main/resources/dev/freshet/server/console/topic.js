/** @file One topic: its tabs, and the first of them, which shows its partitions. */

import { Advice } from "./advice.js";
import { topicPath, useRoute } from "./api.js";
import { Skyline, ThroughputCharts } from "./charts.js";
import { Configs, Segments } from "./details.js";
import { bytes, count, rate } from "./format.js";
import { html } from "./lib.js";
import { Card, Figures, Health, Notice, shown } from "./parts.js";
import { groupLink, topicLink } from "./place.js";
import { OneRecord } from "./record.js";
import { Records } from "./records.js";
import { Table } from "./table.js";
import { sizeAndRate } from "./topics.js";

/** @typedef {{ topic: string, query: Record<string, string> }} TabProps */

/**
 * @typedef {object} Partition
 * @property {number} partition
 * @property {number} leader
 * @property {number[]} replicas
 * @property {number[]} inSync
 * @property {string} health
 * @property {number | null} startOffset
 * @property {number | null} endOffset
 * @property {number | null} sizeBytes
 * @property {number | null} recordsPerSecond
 */

/** @typedef {{ id: string, lag: number | null }} Reader */

/**
 * @typedef {object} Detail
 * @property {import("./topics.js").Topic} summary
 * @property {Partition[]} partitions
 * @property {import("./charts.js").Throughput} throughput
 * @property {Reader[]} groups
 */

/** @type {Record<string, [string, (props: TabProps) => unknown]>} */
const TABS = {
  "": ["Partitions", Partitions],
  records: ["Records", Records],
  advice: ["Advice", Advice],
  segments: ["Segments", Segments],
  configs: ["Configs", Configs],
};

/** @type {import("./table.js").Column<Reader>[]} */
const READERS = [
  { name: "Group", kind: "name", cell: ({ id }) => html`<a href=${groupLink(id)}>${id}</a>` },
  { name: "Lag", kind: "number", by: (row) => row.lag, cell: (row) => count(row.lag) },
];

/** @param {Partition} partition */
const replicasOf = ({ replicas, leader, inSync }) =>
  replicas.map((id) => {
    const role = id === leader ? "leader" : inSync.includes(id) ? "follower" : "behind";
    return html`<span class="replica ${role}" title=${role} aria-label="Broker ${id}, ${role}"
      >${id}</span
    >`;
  });

/**
 * @param {Partition[]} rows
 * @param {(partition: number) => string} link
 * @returns {import("./table.js").Column<Partition>[]}
 */
const columnsFor = (rows, link) => [
  { name: "Partition", cell: ({ partition }) => html`<a href=${link(partition)}>${partition}</a>` },
  ...sizeAndRate(rows),
  { name: "Start", kind: "number minor", cell: (row) => count(row.startOffset) },
  {
    name: "End",
    kind: "number minor",
    by: (row) => row.endOffset,
    cell: (row) => count(row.endOffset),
  },
  { name: "Replicas", by: (row) => String(row.leader), cell: replicasOf },
  {
    name: "State",
    kind: "minor",
    by: (row) => row.replicas.length - row.inSync.length,
    cell: (row) => html`<${Health} health=${row.health} />`,
  },
];

/** @param {TabProps} props */
function Partitions({ topic }) {
  const link = (/** @type {number} */ partition) => topicLink(topic, "records", { partition });
  /** @param {Detail} detail */
  const view = ({ summary, partitions, throughput, groups }) => {
    const sized = summary.sizeBytes != null;
    const figures = [
      ["Partitions", count(summary.partitions)],
      ["Offsets", count(summary.offsets)],
      ["Size", bytes(summary.sizeBytes)],
      ["Replicas", html`${summary.replicas} <${Health} health=${summary.health} />`],
    ];
    return html`
      <${Figures} figures=${figures} />
      ${!sized && html`<${Notice} tone="plain">Sizes need Describe on the cluster.<//>`}
      <div class="pair">
        ${sized && html`<${Skyline} title="Size by partition" values=${partitions.map((row) => row.sizeBytes)} format=${bytes} link=${link} />`}
        <${Skyline}
          title="Records/s by partition"
          kind="second"
          values=${partitions.map((row) => row.recordsPerSecond)}
          format=${rate}
          link=${link}
        />
      </div>
      <${ThroughputCharts} throughput=${throughput} />
      <${Card}
        title="Partitions"
        aside=${html`<span class="muted">The filled replica leads</span>`}
      >
        <${Table} label="Partitions" rows=${partitions} columns=${columnsFor(partitions, link)} />
      <//>
      ${groups.length > 0 && html`<${Card} title="Read by"><${Table} id="group" label="Groups" rows=${groups} columns=${READERS} /><//>`}
    `;
  };
  return shown(useRoute(topicPath(topic), true), view);
}

/** @param {import("./place.js").Place} place */
export function Topic({ path: [, topic, asked = ""], query }) {
  const tab = asked === "record" ? "records" : Object.hasOwn(TABS, asked) ? asked : "";
  const Content = asked === "record" ? OneRecord : TABS[tab][1];
  return html`
    <h1><a href="#/topics">Topics</a><span class="step" />${topic}</h1>
    <nav class="tabs" aria-label="Topic">
      ${Object.entries(TABS).map(
        ([name, [title]]) => html`
          <a
            href=${topicLink(topic, name, { partition: ["records", "segments"].includes(name) ? query.partition : null })}
            aria-current=${name === tab ? "page" : undefined}
            >${title}</a
          >
        `,
      )}
    </nav>
    <${Content} topic=${topic} query=${query} />
  `;
}
