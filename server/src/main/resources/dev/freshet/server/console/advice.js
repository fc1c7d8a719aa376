/** @file The tab that inspects a topic's keys, and compares it with others. */

import { topicPath, useRoute } from "./api.js";
import { Skyline } from "./charts.js";
import { bytes, count, largest, percent, plural, ranges } from "./format.js";
import { html, useState } from "./lib.js";
import { Badge, Bar, Card, Empty, Figures, Notice, shown } from "./parts.js";
import { topicLink } from "./place.js";
import { Table } from "./table.js";

/** @typedef {{ key: string, share: number, partitions: number[] }} KeyUse */
/** @typedef {{ kind: string, message: string, advice: string }} Finding */
/** @typedef {{ key: string, left: number[], right: number[], seenInBoth: boolean }} Mismatch */
/** @typedef {{ left: string, right: string, coPartitioned: boolean | null, sharedKeys: number, misplacedKeys: number, examples: Mismatch[] }} Pair */

/**
 * @typedef {object} Inspected
 * @property {string} name
 * @property {number} recordsRead
 * @property {boolean} readWhole
 * @property {number} distinctKeys
 * @property {number} nullKeyShare
 * @property {string} partitioner
 * @property {{ share: number }[]} partitions
 * @property {KeyUse[]} topKeys
 */

/** @typedef {{ recordsRead: number, bytesRead: number, findings: Finding[], topics: Inspected[], pairs: Pair[] }} Report */

/** @param {{ key: string }} row */
const keyCell = ({ key }) => html`<bdi class="code">${key}</bdi>`;

/** @param {Pair} pair */
function Comparison({ left, right, coPartitioned, sharedKeys, misplacedKeys, examples }) {
  const [tone, verdict] =
    coPartitioned == null
      ? ["plain", "The samples do not tell"]
      : coPartitioned
        ? ["good", "Co-partitioned"]
        : ["bad", "Not co-partitioned"];
  /** @type {import("./table.js").Column<Mismatch>[]} */
  const columns = [
    { name: "Key", kind: "name", cell: keyCell },
    { name: `Partition in ${left}`, kind: "name", cell: (row) => ranges(row.left) },
    {
      name: `Partition in ${right}`,
      kind: "name",
      cell: (row) => (row.seenInBoth ? "" : "would be ") + ranges(row.right),
    },
  ];
  return html`
    <${Card} title="${left} and ${right}" aside=${html`<${Badge} tone=${tone}>${verdict}<//>`}>
      ${examples.length > 0 && html`<${Table} id="pair" label="Keys in different partitions" rows=${examples} columns=${columns} />`}
      <footer>
        <span
          >Of ${plural(sharedKeys, "key")} seen in both, ${count(misplacedKeys)} lie in different
          partitions</span
        >
      </footer>
    <//>
  `;
}

/** @param {Inspected} topic */
function Keys({ name, topKeys, partitions, ...topic }) {
  const most = largest(topKeys.map((use) => use.share));
  /** @type {import("./table.js").Column<KeyUse>[]} */
  const columns = [
    { name: "Key", kind: "name", cell: keyCell },
    {
      name: "Share",
      cell: ({ share }) => html`<${Bar} value=${share} most=${most} text=${percent(share)} />`,
    },
    { name: "Partition", kind: "number", cell: (row) => ranges(row.partitions) },
  ];
  const figures = [
    ["Partitioner", topic.partitioner],
    ["Distinct keys seen", count(topic.distinctKeys)],
    ["Null keys", percent(topic.nullKeyShare)],
    [
      "Records read",
      html`${count(topic.recordsRead)} <small>${topic.readWhole ? "all" : "a sample"}</small>`,
    ],
  ];
  const link = (/** @type {number} */ partition) => topicLink(name, "records", { partition });
  return html`
    <h2 class="section">Keys of ${name}</h2>
    <${Figures} figures=${figures} />
    <div class="pair tall">
      <${Skyline}
        title="Records by partition"
        values=${partitions.map((row) => row.share)}
        format=${percent}
        link=${link}
      />
      ${topKeys.length > 0 && html`<${Card} title="Most frequent keys"><${Table} id="keys" label="Most frequent keys" rows=${topKeys} columns=${columns} /><//>`}
    </div>
  `;
}

/** @param {Report} report */
function view({ recordsRead, bytesRead, findings, topics, pairs }) {
  const read = `Read ${plural(recordsRead, "record")}, ${bytes(bytesRead)}`;
  return html`
    ${
      findings.length === 0
        ? html`<${Notice} tone=${recordsRead > 0 ? "good" : "plain"}
            >${recordsRead > 0 ? `No finding. ${read}.` : "There are no records to judge by."}<//
          >`
        : html`
            <${Card}
              title=${plural(findings.length, "finding")}
              aside=${html`<span class="muted">${read}</span>`}
            >
              <ul class="findings">
                ${findings.map(
                  ({ message, advice }) =>
                    html`<li>
                      <b>${message}</b>
                      <p class="muted">${advice}</p>
                    </li>`,
                )}
              </ul>
            <//>
          `
    }
    ${pairs.map((pair) => html`<${Comparison} ...${pair} />`)}
    ${topics.filter((topic) => topic.recordsRead > 0).map((topic) => html`<${Keys} ...${topic} />`)}
  `;
}

/** @param {{ topic: string, others: string }} props */
function Inspection({ topic, others }) {
  const query = new URLSearchParams(
    others
      .split(/[\s,]+/)
      .filter(Boolean)
      .map((name) => ["with", name]),
  );
  return shown(useRoute(`${topicPath(topic)}/advice?${query}`), view, "Sampling keys…");
}

/** @param {import("./topic.js").TabProps} props */
export function Advice({ topic, query: { with: others = "", run } }) {
  const [round, setRound] = useState(0);
  /** @type {import("./api.js").Loaded<{ topics: import("./topics.js").Topic[] }>} */
  const { data } = useRoute("topics");
  /** @param {any} event */
  const submit = (event) => {
    event.preventDefault();
    const link = topicLink(topic, "advice", { run: 1, with: event.target.elements.others.value });
    link === location.hash ? setRound(round + 1) : location.assign(link);
  };
  return html`
    <form class="controls" key=${others} onSubmit=${submit}>
      <label class="wide">
        Check co-partitioning with
        <input
          name="others"
          type="search"
          list="topics"
          placeholder="Other topics, with commas between"
          defaultValue=${others}
        />
      </label>
      <datalist id="topics">
        ${data?.topics.filter((each) => !each.internal && each.name !== topic).map((each) => html`<option value=${each.name} />`)}
      </datalist>
      <button class="primary">Inspect</button>
    </form>
    ${
      run
        ? html`<${Inspection} key="${round} ${others}" topic=${topic} others=${others} />`
        : html`
            <div class="card">
              <${Empty} title="Is the key a good one?">
                An inspection samples the keys. It finds hot partitions, mixed partitioners, keys
                that have lost their order, and topics that cannot be joined.
              <//>
            </div>
          `
    }
  `;
}
