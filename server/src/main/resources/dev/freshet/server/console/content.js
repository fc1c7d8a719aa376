/** @file Turns a record's bytes into text: as it is, as laid-out JSON, or as hex. */

/** @typedef {{ base64: string, sizeBytes: number }} Field Its first bytes, and its whole size. */
/** @typedef {{ bytes: Uint8Array, text: string | null, cut: boolean }} Content The text is null for binary. */

/** The last two override the direction of writing, so "abc" would read "cba". */
const CONTROL_CHARACTER = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]/;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
const MAX_INDENT = 20;
const HEX_ROW_BYTES = 16;

/**
 * @param {Field} field
 * @returns {Content}
 */
export function contentOf({ base64, sizeBytes }) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const cut = bytes.length < sizeBytes;
  try {
    // As a stream, so that a character which the cut has split is no fault.
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: cut });
    return { bytes, cut, text: CONTROL_CHARACTER.test(text) ? null : text };
  } catch {
    return { bytes, cut, text: null };
  }
}

/**
 * Indents JSON by its tokens, since parsing would round long numbers and drop repeated names.
 * @param {string} text
 * @returns {string | null} null unless it is a JSON object or array
 */
export function laidOut(text) {
  try {
    if (!(JSON.parse(text) instanceof Object)) {
      return null;
    }
  } catch {
    return null;
  }
  let depth = 0;
  const line = (/** @type {number} */ step) =>
    "\n" + "  ".repeat(Math.min((depth += step), MAX_INDENT));
  return Array.from(text.matchAll(JSON_TOKEN), ([token]) => {
    switch (token) {
      case "{":
      case "[":
        return token + line(1);
      case "}":
      case "]":
        return line(-1) + token;
      case ",":
        return token + line(0);
      default:
        return token === ":" ? ": " : token;
    }
  }).join("");
}

/** @param {Uint8Array} bytes */
export const hex = (bytes) =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(" ");

/**
 * Rows of a position, bytes in hex, and those of them that are ASCII.
 * @param {Uint8Array} bytes
 */
export function hexDump(bytes) {
  const rows = [];
  for (let at = 0; at < bytes.length; at += HEX_ROW_BYTES) {
    const row = bytes.subarray(at, at + HEX_ROW_BYTES);
    const ascii = String.fromCharCode(...row).replace(/[^ -~]/g, "·");
    rows.push(
      `${at.toString(16).padStart(6, "0")}  ${hex(row).padEnd(3 * HEX_ROW_BYTES)} ${ascii}`,
    );
  }
  return rows.join("\n");
}
