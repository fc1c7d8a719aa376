/** @file A table that sorts, and shows a page at a time however many rows it has. */

import { count } from "./format.js";
import { html } from "./lib.js";
import { amend, here } from "./place.js";

const PAGE_ROWS = 50;
const COLLATOR = new Intl.Collator("en", { numeric: true });

/**
 * @template R
 * @typedef {object} Column
 * @property {string} name
 * @property {(row: R) => import("./lib.js").View} cell
 * @property {(row: R) => string | number | null} [by] what to sort by; numbers go largest first
 * @property {string} [kind] classes: "number" aligns right, "minor" hides on narrow screens
 */

/**
 * @template R
 * @param {R[]} rows
 * @param {Column<R>["by"]} by
 */
function sorted(rows, by) {
  return by
    ? rows.toSorted((one, other) => {
        const [a, b] = [by(one) ?? -1, by(other) ?? -1];
        return typeof a === "string" ? COLLATOR.compare(a, String(b)) : Number(b) - a;
      })
    : rows;
}

/**
 * Its order and page are in the URL, under names that start with the id.
 * @template R
 * @param {{ label: string, rows: R[], columns: Column<R>[], id?: string }} props
 */
export function Table({ label, rows, columns, id = "" }) {
  const { query } = here();
  const order = columns.find((column) => column.name === query[id + "sort"]);
  const pages = Math.ceil(rows.length / PAGE_ROWS);
  const page = Math.max(1, Math.min(parseInt(query[id + "page"]) || 1, pages));
  const first = (page - 1) * PAGE_ROWS;
  const visible = sorted(rows, order?.by).slice(first, first + PAGE_ROWS);

  /** @param {Column<R>} column */
  const heading = (column) => {
    const sort = () =>
      amend({ [id + "sort"]: column === order ? null : column.name, [id + "page"]: null });
    const direction =
      rows.length && typeof column.by?.(rows[0]) === "string" ? "ascending" : "descending";
    return html`
      <th scope="col" class=${column.kind} aria-sort=${column === order ? direction : undefined}>
        ${column.by ? html`<button onClick=${sort}>${column.name}</button>` : column.name}
      </th>
    `;
  };

  /**
   * @param {string} text
   * @param {number} to
   */
  const turn = (text, to) => html`
    <button disabled=${to < 1 || to > pages} onClick=${() => amend({ [id + "page"]: to })}>
      ${text}
    </button>
  `;

  return html`
    <div class="scroll">
      <table aria-label=${label}>
        <thead>
          <tr>
            ${columns.map(heading)}
          </tr>
        </thead>
        <tbody>
          ${visible.map(
            (row) =>
              html`<tr>
                ${columns.map((column) => html`<td class=${column.kind}>${column.cell(row)}</td>`)}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
    ${
      pages > 1 &&
      html`
        <footer>
          <span>${count(first + 1)}–${count(first + visible.length)} of ${count(rows.length)}</span>
          ${turn("Previous", page - 1)} ${turn("Next", page + 1)}
        </footer>
      `
    }
  `;
}
