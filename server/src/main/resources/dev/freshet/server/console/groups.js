/** @file The list of groups. */

import { useRoute } from "./api.js";
import { count, largest, plural } from "./format.js";
import { html } from "./lib.js";
import { Badge, Bar, Card, Empty, Filter, matches, Notice, shown } from "./parts.js";
import { groupLink } from "./place.js";
import { Table } from "./table.js";

/**
 * @typedef {object} Group
 * @property {string} id
 * @property {string} protocol
 * @property {string} state
 * @property {number} members
 * @property {number} idle
 * @property {string[]} topics
 * @property {number | null} lag
 */

const NAMED_TOPICS = 3;

/** @param {{ state: string }} props */
export const State = ({ state }) =>
  html`<${Badge} tone=${state === "Stable" ? "good" : state === "Empty" ? "plain" : "warn"}
    >${state}<//
  >`;

/**
 * @template {{ lag: number | null }} R
 * @param {R[]} rows
 * @returns {import("./table.js").Column<R>}
 */
export function lagColumn(rows) {
  const most = largest(rows.map((row) => row.lag));
  return {
    name: "Lag",
    by: (row) => row.lag,
    cell: ({ lag }) => html`<${Bar} kind="second" value=${lag} most=${most} text=${count(lag)} />`,
  };
}

/**
 * @param {Group[]} rows
 * @returns {import("./table.js").Column<Group>[]}
 */
const columnsFor = (rows) => [
  {
    name: "Group",
    kind: "name",
    by: (row) => row.id,
    cell: ({ id }) => html`<a href=${groupLink(id)}>${id || '""'}</a>`,
  },
  { name: "State", by: (row) => row.state, cell: ({ state }) => html`<${State} state=${state} />` },
  {
    name: "Members",
    kind: "minor",
    by: (row) => row.members,
    cell: ({ members, idle }) =>
      html`${members} ${idle > 0 && html`<${Badge} tone="warn">${idle} idle<//>`}`,
  },
  {
    name: "Topics",
    kind: "name minor",
    cell: ({ topics }) =>
      topics.slice(0, NAMED_TOPICS).join(", ") +
      (topics.length > NAMED_TOPICS ? ` and ${topics.length - NAMED_TOPICS} more` : ""),
  },
  lagColumn(rows),
];

/** @param {import("./place.js").Place} place */
export function Groups({ query }) {
  /** @param {{ groups: Group[], complete: boolean }} answer */
  const view = ({ groups, complete }) => {
    const rows = groups.filter((group) => matches(group.id, query.filter));
    return html`
      ${!complete && html`<${Notice} tone="warn">Some groups may be missing. The <a href="#/">overview</a> says why.<//>`}
      <${Card}
        title=${plural(rows.length, "group")}
        aside=${html`<${Filter} label="Filter groups" value=${query.filter} />`}
      >
        ${
          rows.length > 0
            ? html`<${Table} label="Groups" rows=${rows} columns=${columnsFor(rows)} />`
            : groups.length > 0
              ? html`<${Empty} title="No group has that in its id" />`
              : html`<${Empty} title="No groups yet"
                  >A group appears here once a consumer joins or commits, if your ACLs let you
                  describe it.<//
                >`
        }
      <//>
    `;
  };
  return html`<h1>Groups</h1>
    ${shown(useRoute("groups", true), view)}`;
}
