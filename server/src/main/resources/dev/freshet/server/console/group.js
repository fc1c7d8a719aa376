/** @file One group: its lag over time, its members and its partitions. */

import { useRoute } from "./api.js";
import { TimeChart } from "./charts.js";
import { count, ranges } from "./format.js";
import { lagColumn, State } from "./groups.js";
import { html } from "./lib.js";
import { Badge, Card, Empty, Figures, Notice, shown } from "./parts.js";
import { amend, topicLink, withQuery } from "./place.js";
import { Table } from "./table.js";

/**
 * @typedef {object} Member
 * @property {string} id
 * @property {string | null} instanceId
 * @property {string} clientId
 * @property {string} host
 * @property {Record<string, number[]>} assignment
 * @property {boolean} idle
 */

/**
 * @typedef {object} Position
 * @property {string} topic
 * @property {number} partition
 * @property {number[]} members the places of its readers among the members
 * @property {number | null} committedOffset
 * @property {number | null} endOffset
 * @property {number | null} lag
 */

/** @typedef {{ topic: string, partition: number, lags: (number | null)[] }} LagLine */

/**
 * @typedef {object} Detail
 * @property {import("./groups.js").Group} summary
 * @property {string} assignor
 * @property {number} coordinator
 * @property {string | null} whyIdle
 * @property {Member[]} members
 * @property {Position[]} partitions
 * @property {{ timesMs: number[], total: (number | null)[], lines: LagLine[] }} history
 */

/** @param {{ topic: string, partition: number }} at */
const nameOf = ({ topic, partition }) => `${topic}-${partition}`;

/**
 * A client id alone need not tell members apart: every kcat is "rdkafka".
 * @param {Member} member
 */
const who = ({ clientId, instanceId, id }) =>
  html`<bdi>${clientId}</bdi>
    <div class="muted minor">${instanceId && `${instanceId} · `}${id}</div>`;

/** @type {import("./table.js").Column<Member>[]} */
const MEMBERS = [
  {
    name: "Client",
    kind: "name",
    cell: who,
  },
  {
    name: "Host",
    kind: "minor",
    cell: (row) => html`<span class="code">${row.host.replace(/^\//, "")}</span>`,
  },
  {
    name: "Partitions",
    kind: "name",
    by: (row) => Object.values(row.assignment).flat().length,
    cell: ({ idle, assignment }) =>
      idle
        ? html`<${Badge} tone="warn">Idle<//>`
        : Object.entries(assignment).map(
            ([topic, held]) =>
              html`<div><a href=${topicLink(topic)}>${topic}</a> ${ranges(held)}</div>`,
          ),
  },
];

/**
 * @param {Detail} detail
 * @returns {import("./table.js").Column<Position>[]}
 */
const columnsFor = ({ summary, members, partitions }) => [
  { name: "Partition", kind: "name", cell: nameOf },
  {
    name: "Member",
    kind: "name minor",
    cell: ({ members: readers }) =>
      readers.length === 1
        ? who(members[readers[0]])
        : readers.length > 1
          ? `${readers.length} members`
          : "–",
  },
  {
    name: summary.protocol === "share" ? "Start" : "Committed",
    kind: "number minor",
    cell: ({ topic, partition, committedOffset: at }) =>
      at == null
        ? "–"
        : html`<a
            href=${topicLink(topic, "records", { partition, from: "offset", at })}
            title="Read on from here"
            >${count(at)}</a
          >`,
  },
  { name: "End", kind: "number minor", cell: (row) => count(row.endOffset) },
  lagColumn(partitions),
  {
    name: "Over time",
    kind: "number",
    cell: ({ topic, partition }) => {
      const chart = () => {
        amend({ topic, partition });
        scrollTo(0, 0);
      };
      return html`<button aria-label="Chart ${nameOf({ topic, partition })}" onClick=${chart}>
        Chart
      </button>`;
    },
  },
];

/** @param {{ detail: Detail, chosen: boolean }} props */
function LagCharts({ detail: { history, partitions }, chosen }) {
  const lines = history.lines.map((line) => ({ label: nameOf(line), values: line.lags }));
  const aside = chosen
    ? html`<button onClick=${() => amend({ topic: null, partition: null })}>
        Show those that lag most
      </button>`
    : lines.length < partitions.length &&
      html`<span class="muted">The ${lines.length} that lag most</span>`;
  return lines.length === 0 && !chosen
    ? html`<${Notice} tone="plain">There is no lag to show until the group commits an offset.<//>`
    : html`
        <div class="pair">
          <${Card} title="Lag">
            <${TimeChart}
              label="Lag over time"
              timesMs=${history.timesMs}
              lines=${[{ label: "Lag", values: history.total }]}
              format=${count}
            />
          <//>
          <${Card} title="Lag by partition" aside=${aside}>
            <${TimeChart}
              label="Lag by partition over time"
              timesMs=${history.timesMs}
              lines=${lines}
              format=${count}
            />
          <//>
        </div>
      `;
}

/** @param {import("./place.js").Place} place */
export function Group({ query: { id = "", topic, partition } }) {
  /** @param {Detail} detail */
  const view = (detail) => {
    const { summary, members, partitions } = detail;
    const figures = [
      ["Lag", count(summary.lag)],
      ["Members", html`${summary.members} <${State} state=${summary.state} />`],
      ["Protocol", html`${summary.protocol} <small>${detail.assignor}</small>`],
      ["Coordinator", `Broker ${detail.coordinator}`],
    ];
    return html`
      <${Figures} figures=${figures} />
      ${detail.whyIdle && html`<${Notice} tone="warn">${detail.whyIdle}<//>`}
      ${partitions.some((row) => row.endOffset == null) && html`<${Notice} tone="warn">The lag leaves out partitions whose leader does not answer.<//>`}
      <${LagCharts} detail=${detail} chosen=${Boolean(topic)} />
      <${Card} title="Members">
        ${members.length > 0 ? html`<${Table} id="member" label="Members" rows=${members} columns=${MEMBERS} />` : html`<${Empty} title="No members">Its consumers have stopped, or assign partitions themselves.<//>`}
      <//>
      ${partitions.length > 0 && html`<${Card} title="Partitions"><${Table} label="Partitions" rows=${partitions} columns=${columnsFor(detail)} /><//>`}
    `;
  };
  const path = withQuery("group", { topic, partition });
  return html`
    <h1><a href="#/groups">Groups</a><span class="step" /><bdi>${id}</bdi></h1>
    ${shown(useRoute(`${path}${path.includes("?") ? "&" : "?"}id=${encodeURIComponent(id)}`, true), view)}
  `;
}
