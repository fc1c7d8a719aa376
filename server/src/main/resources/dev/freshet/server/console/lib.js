/** @file The libraries, which index.html has loaded as globals. */

const loaded = /** @type {any} */ (window);

export const render = loaded.preact.render;
export const uPlot = loaded.uPlot;

/**
 * Builds elements. Whatever is put into the template becomes text, never markup.
 * @type {(template: TemplateStringsArray, ...values: unknown[]) => View}
 */
export const html = loaded.htm.bind(loaded.preact.h);

/** @type {<T>(initial: T) => [T, (next: T | ((last: T) => T)) => void]} */
export const useState = loaded.preactHooks.useState;

/** @type {(effect: () => void | (() => void), inputs: unknown[]) => void} */
export const useEffect = loaded.preactHooks.useEffect;

/** @type {<T>(initial: T) => { current: T }} */
export const useRef = loaded.preactHooks.useRef;

/** @type {() => [Error | undefined, () => void]} */
export const useErrorBoundary = loaded.preactHooks.useErrorBoundary;

/** @typedef {unknown} View Anything that can be shown. */
