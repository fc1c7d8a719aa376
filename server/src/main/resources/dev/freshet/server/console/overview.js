/** @file The first page: what needs attention, throughput, and the brokers. */

import { useRoute } from "./api.js";
import { ThroughputCharts } from "./charts.js";
import { bytes, count, rate } from "./format.js";
import { html } from "./lib.js";
import { Badge, Bar, Card, Figures, Notice, shown } from "./parts.js";
import { groupLink, topicLink } from "./place.js";
import { Table } from "./table.js";

/** @typedef {{ urgent: boolean, kind: "broker" | "topic" | "group", name: string, text: string }} Concern */

/**
 * @typedef {object} Broker
 * @property {number} id
 * @property {string} state
 * @property {string[]} listeners
 * @property {string | null} rack
 * @property {number} leaders
 * @property {number} replicas
 * @property {number | null} recordsPerSecond
 * @property {number | null} sizeBytes
 * @property {{ usableBytes: number, totalBytes: number } | null} disk
 */

/**
 * @typedef {object} Cluster
 * @property {string} clusterId
 * @property {number} nodeId
 * @property {number} topics
 * @property {number} partitions
 * @property {number} groups
 * @property {Broker[]} brokers
 * @property {import("./charts.js").Throughput} throughput
 * @property {Concern[]} attention
 * @property {number} concerns
 */

/** @type {Record<string, [string, string]>} */
const STATES = {
  active: ["good", "Up"],
  stopping: ["warn", "Stopping"],
  silent: ["bad", "Silent"],
};

/** @type {import("./table.js").Column<Broker>[]} */
const COLUMNS = [
  { name: "Broker", cell: ({ id, rack }) => html`<b>${id}</b> <span class="muted">${rack}</span>` },
  {
    name: "State",
    cell: ({ state }) => {
      const [tone, word] = STATES[state] ?? ["bad", "Down"];
      return html`<${Badge} tone=${tone}>${word}<//>`;
    },
  },
  {
    name: "Listeners",
    kind: "minor",
    cell: (row) => row.listeners.map((each) => html`<div class="code">${each}</div>`),
  },
  { name: "Leads", kind: "number", cell: (row) => count(row.leaders) },
  { name: "Replicas", kind: "number minor", cell: (row) => count(row.replicas) },
  { name: "Records/s", kind: "number", cell: (row) => rate(row.recordsPerSecond) },
  { name: "Data", kind: "number minor", cell: (row) => bytes(row.sizeBytes) },
  {
    name: "Disk",
    kind: "minor",
    cell: ({ disk }) =>
      disk
        ? html`<${Bar}
            value=${disk.totalBytes - disk.usableBytes}
            most=${disk.totalBytes}
            text="${bytes(disk.usableBytes)} free"
          />`
        : "–",
  },
];

/** @param {Concern} concern */
function Concern({ urgent, kind, name, text }) {
  const link = kind === "topic" ? topicLink(name) : groupLink(name);
  return html`
    <li>
      <${Badge} tone=${urgent ? "bad" : "warn"}>${urgent ? "Urgent" : "Warning"}<//>
      <span>
        ${kind === "broker" ? html`<b>Broker ${name}</b>` : html`<a href=${link}>${kind === "topic" ? "Topic" : "Group"} ${name}</a>`}
        ${" " + text}
      </span>
    </li>
  `;
}

/** @param {Cluster} cluster */
const Attention = ({ attention, concerns }) =>
  concerns === 0
    ? html`<${Notice} tone="good">Nothing needs attention.<//>`
    : html`
        <${Card}
          title="Needs attention"
          aside=${concerns > attention.length && html`<span class="muted">The first ${attention.length} of ${count(concerns)}</span>`}
        >
          <ul class="concerns">
            ${attention.map(Concern)}
          </ul>
        <//>
      `;

/** @param {Cluster} cluster */
function view(cluster) {
  const up = cluster.brokers.filter((broker) => broker.state === "active").length;
  const figures = [
    ["Brokers up", `${up} of ${cluster.brokers.length}`],
    ["Topics", html`<a href="#/topics">${count(cluster.topics)}</a>`],
    ["Partitions", count(cluster.partitions)],
    ["Groups", html`<a href="#/groups">${count(cluster.groups)}</a>`],
  ];
  return html`
    <${Figures} figures=${figures} />
    <${Attention} ...${cluster} />
    <${ThroughputCharts} throughput=${cluster.throughput} />
    <${Card}
      title="Brokers"
      aside=${html`<span class="muted">Cluster ${cluster.clusterId}, seen from broker ${cluster.nodeId}</span>`}
    >
      <${Table} label="Brokers" rows=${cluster.brokers} columns=${COLUMNS} />
    <//>
  `;
}

export const Overview = () =>
  html`<h1>Overview</h1>
    ${shown(useRoute("overview", true), view)}`;
