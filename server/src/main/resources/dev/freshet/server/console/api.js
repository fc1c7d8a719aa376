/** @file Calls to the broker. */

import { useEffect, useState } from "./lib.js";

export const REFRESH_MS = 2500;

/** @typedef {{ status: number, message: string }} Failure The status is 0 if no answer came. */

/**
 * @template T
 * @typedef {{ data?: T, failure?: Failure, retry: () => void }} Loaded
 */

/** @param {string} topic */
export const topicPath = (topic) => `topics/${encodeURIComponent(topic)}`;

/**
 * Gives a route's JSON, or rejects with a Failure.
 * @param {string} path below /api
 * @param {AbortSignal} signal
 * @param {object} [body]
 */
export async function call(path, signal, body) {
  // A URL that was opened with a password in it cannot be the base of a fetch.
  const url = new URL("api/" + path, location.origin + location.pathname);
  let response, json;
  try {
    response = await fetch(url, {
      signal,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    json = await response.json();
  } catch {
    throw { status: 0, message: "The broker does not answer. Is it still running?" };
  }
  if (!response.ok) {
    throw { status: response.status, message: json.error };
  }
  return json;
}

/**
 * Runs a step again and again, resting between two runs and while the tab is hidden.
 * @param {() => Promise<unknown>} step
 * @param {number} restMs
 * @param {AbortSignal} signal
 */
export async function repeat(step, restMs, signal) {
  while (!signal.aborted) {
    await step();
    await new Promise((wake) => setTimeout(wake, restMs));
    if (document.hidden) {
      await new Promise((wake) =>
        document.addEventListener("visibilitychange", wake, { once: true }),
      );
    }
  }
}

/**
 * Loads a route. While the broker is away, the last data stays beside the failure.
 * @template T
 * @param {string} path
 * @param {boolean} [live] whether to keep it up to date
 * @returns {Loaded<T>}
 */
export function useRoute(path, live = false) {
  const [state, setState] = useState(/** @type {{ data?: T, failure?: Failure }} */ ({}));
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const ending = new AbortController();
    const { signal } = ending;
    const load = () =>
      call(path, signal).then(
        (data) => signal.aborted || setState({ data }),
        (/** @type {Failure} */ failure) => {
          const passing = failure.status === 0 || failure.status >= 500;
          if (!signal.aborted) {
            setState((last) => ({ data: passing ? last.data : undefined, failure }));
          }
          if (failure.status === 401) {
            ending.abort(); // Each further call would ask for the password again.
          }
        },
      );
    live ? repeat(load, REFRESH_MS, signal) : load();
    return () => ending.abort();
  }, [path, attempt]);
  return { ...state, retry: () => setAttempt(attempt + 1) };
}
