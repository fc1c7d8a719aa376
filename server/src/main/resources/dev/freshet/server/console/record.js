/** @file One record: as a line that opens, and as a page of its own. */

import { topicPath, useRoute } from "./api.js";
import { contentOf, hex, hexDump, laidOut } from "./content.js";
import { bytes, count, time } from "./format.js";
import { html, useState } from "./lib.js";
import { Badge, Card, shown } from "./parts.js";
import { topicLink, withQuery } from "./place.js";

/** @typedef {import("./content.js").Field} Field */

/**
 * @typedef {object} Stored
 * @property {number} partition
 * @property {number} offset
 * @property {number} timestamp
 * @property {"committed" | "aborted" | "open"} status
 * @property {Field | null} key
 * @property {Field | null} value
 * @property {{ name: Field, value: Field | null }[]} headers
 * @property {number} headerCount
 */

/** @param {{ field: Field | null }} props */
function Inline({ field }) {
  if (!field?.sizeBytes) {
    return html`<i class="muted">${field ? "empty" : "null"}</i>`;
  }
  const { text, bytes: raw, cut } = contentOf(field);
  return html`<bdi class=${text == null ? "code binary" : "code"}
    >${text ?? hex(raw)}${cut && "…"}</bdi
  >`;
}

/** @param {{ name: string, field: Field | null }} props */
function Block({ name, field }) {
  const [asHex, setAsHex] = useState(false);
  if (!field?.sizeBytes) {
    return html`<h3>${name} <${Inline} field=${field} /></h3>`;
  }
  const { text, bytes: raw, cut } = contentOf(field);
  const dump = text == null || asHex;
  return html`
    <h3>
      ${name}
      <span class="muted"
        >${cut && `the first ${bytes(raw.length)} of `}${bytes(field.sizeBytes)}</span
      >
      ${text != null && html`<button aria-pressed=${asHex} onClick=${() => setAsHex(!asHex)}>Hex</button>`}
    </h3>
    <pre class=${dump ? "dump" : ""} tabindex="0">
${dump ? hexDump(raw) : (laidOut(text) ?? text)}</pre>
  `;
}

/** @param {{ record: Stored }} props */
const Status = ({ record: { status } }) =>
  status !== "committed" &&
  html`<${Badge} tone=${status === "aborted" ? "bad" : "warn"}
    >${status === "aborted" ? "aborted" : "uncommitted"}<//
  >`;

/** @param {{ record: Stored }} props */
const Fields = ({ record: { key, value, headers, headerCount } }) => html`
  <${Block} name="Key" field=${key} />
  <${Block} name="Value" field=${value} />
  ${
    headerCount > 0 &&
    html`
      <h3>
        Headers
        <span class="muted"
          >${headers.length < headerCount && `the first ${count(headers.length)} of `}${count(headerCount)}</span
        >
      </h3>
      <dl class="headers">
        ${headers.map(
          (header) =>
            html`<dt><${Inline} field=${header.name} /></dt>
              <dd><${Inline} field=${header.value} /></dd>`,
        )}
      </dl>
    `
  }
`;

/**
 * Shows the start that the list has, until all of the record has come.
 * @param {{ topic: string, record: Stored }} props
 */
function Opened({ topic, record }) {
  const { partition, offset } = record;
  const { data } = useRoute(withQuery(`${topicPath(topic)}/record`, { partition, offset }));
  return html`
    <div class="fields">
      <${Fields} record=${data ?? record} />
      <p><a href=${topicLink(topic, "record", { partition, offset })}>Link to this record</a></p>
    </div>
  `;
}

/** @param {{ topic: string, record: Stored }} props */
export function RecordLine({ topic, record }) {
  const [open, setOpen] = useState(false);
  return html`
    <details
      class="record ${record.status}"
      onToggle=${(/** @type {any} */ event) => setOpen(event.target.open)}
    >
      <summary class="line">
        <span class="where"><span class="muted">${record.partition} @ </span>${record.offset}</span>
        <span class="muted when">${time(record.timestamp)}</span>
        <span><${Inline} field=${record.key} /></span>
        <span><${Status} record=${record} /> <${Inline} field=${record.value} /></span>
      </summary>
      ${open && html`<${Opened} topic=${topic} record=${record} />`}
    </details>
  `;
}

/** @param {import("./topic.js").TabProps} props */
function Loaded({ topic, query: { partition, offset } }) {
  /** @param {Stored} record */
  const view = (record) => html`
    <${Card}
      title="Partition ${record.partition}, offset ${record.offset}"
      aside=${html`<span class="muted"><${Status} record=${record} /> ${time(record.timestamp)}</span>`}
    >
      <div class="fields">
        <${Fields} record=${record} />
        <p>
          <a href=${topicLink(topic, "records", { partition, from: "offset", at: offset })}
            >Read on from here</a
          >
        </p>
      </div>
    <//>
  `;
  return shown(useRoute(withQuery(`${topicPath(topic)}/record`, { partition, offset })), view);
}

/** @param {import("./topic.js").TabProps} props */
export const OneRecord = (props) => html`<${Loaded} key=${location.hash} ...${props} />`;
