/** @file Numbers and times as text. A figure that is not known is a dash. */

/** @typedef {number | null | undefined} Figure */

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const FINE = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 2 });

/** @param {Figure} value */
export const count = (value) => (value == null ? "–" : WHOLE.format(value));

/** @param {Figure} value */
export const short = (value) => (value == null ? "–" : SHORT.format(value));

/** @param {Figure} value */
export const rate = (value) => (value == null ? "–" : (value < 100 ? FINE : WHOLE).format(value));

/** @param {number} share from 0 to 1 */
export const percent = (share) => rate(100 * share) + "%";

/** @param {Figure} value */
export function bytes(value) {
  if (value == null) {
    return "–";
  }
  const power = value < 1 ? 0 : Math.min(Math.floor(Math.log2(value) / 10), UNITS.length - 1);
  return `${rate(value / 1024 ** power)} ${UNITS[power]}`;
}

/**
 * @param {number} value
 * @param {string} noun
 */
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/**
 * In the browser's time zone, as 2026-01-31 23:59:59.999.
 * @param {number} ms since the epoch
 */
export function time(ms) {
  const local = new Date(ms - 60_000 * new Date(ms).getTimezoneOffset());
  return ms < 0 || isNaN(local.getTime())
    ? "–"
    : local.toISOString().replace("T", " ").slice(0, -1);
}

/**
 * Such as "0–3, 7".
 * @param {number[]} numbers in order
 */
export function ranges(numbers) {
  /** @type {number[][]} */
  const runs = [];
  for (const number of numbers) {
    const last = runs.at(-1);
    last?.[1] === number - 1 ? (last[1] = number) : runs.push([number, number]);
  }
  return runs.map(([from, to]) => (from === to ? from : `${from}–${to}`)).join(", ");
}

/** @param {Figure[]} values */
export const largest = (values) =>
  values.reduce((/** @type {number} */ most, value) => Math.max(most, value ?? 0), 0);
