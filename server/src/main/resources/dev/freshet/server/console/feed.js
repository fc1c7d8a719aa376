/** @file Keeps the records of one search: page after page, or as they come. */

import { call, repeat } from "./api.js";
import { useEffect, useRef, useState } from "./lib.js";

export const MAX_KEPT = 500;
const TAIL_REST_MS = 1000;

/**
 * @typedef {object} Page
 * @property {import("./record.js").Stored[]} records
 * @property {string} next
 * @property {string} ends
 * @property {number} unread
 * @property {number[]} unreadable
 * @property {number} scannedRecords
 * @property {number} scannedBytes
 */

/**
 * @typedef {object} Feed
 * @property {import("./record.js").Stored[]} records
 * @property {number} scannedRecords
 * @property {number} scannedBytes
 * @property {number} skipped the offsets that came too fast for the tail
 * @property {boolean} busy
 * @property {Page} [last]
 * @property {import("./api.js").Failure} [failure]
 */

/**
 * @param {Feed} feed
 * @param {Page} page
 * @param {boolean} live
 * @returns {Feed}
 */
const extended = (feed, page, live) => ({
  records: live
    ? [...page.records, ...feed.records].slice(0, MAX_KEPT)
    : [...feed.records, ...page.records].slice(-MAX_KEPT),
  scannedRecords: feed.scannedRecords + page.scannedRecords,
  scannedBytes: feed.scannedBytes + page.scannedBytes,
  skipped: feed.skipped + (live && feed.last ? page.unread : 0),
  busy: false,
  last: page,
});

/**
 * The search must stay the same for as long as the component lives.
 * @param {string} path
 * @param {boolean} live
 * @param {boolean} paused
 * @returns {[Feed, () => void]} with what loads the next page
 */
export function useFeed(path, live, paused) {
  const [feed, setFeed] = useState(
    /** @type {Feed} */ ({
      records: [],
      scannedRecords: 0,
      scannedBytes: 0,
      skipped: 0,
      busy: true,
    }),
  );
  const position = useRef(/** @type {object | undefined} */ (undefined));
  const ending = useRef(new AbortController());

  const load = async (signal = ending.current.signal) => {
    try {
      /** @type {Page} */
      const page = await call(path, signal, position.current);
      if (!signal.aborted) {
        position.current = live ? { after: page.ends } : { cursor: page.next };
        setFeed((last) => extended(last, page, live));
      }
    } catch (/** @type {any} */ failure) {
      if (!signal.aborted) {
        setFeed((last) => ({ ...last, busy: false, failure }));
      }
      if (live && failure.status === 401) {
        ending.current.abort(); // Each further call would ask for the password again.
      }
    }
  };

  useEffect(() => {
    const own = (ending.current = new AbortController());
    if (!paused) {
      live ? repeat(() => load(own.signal), TAIL_REST_MS, own.signal) : load();
    }
    return () => own.abort();
  }, [paused]);

  const more = () => {
    if (!feed.busy) {
      setFeed((last) => ({ ...last, busy: true }));
      load();
    }
  };
  return [feed, more];
}
