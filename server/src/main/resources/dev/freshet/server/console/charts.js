/** @file Lines over time, and a bar for each partition. */

import { bytes, largest, rate, short, time } from "./format.js";
import { html, uPlot, useEffect, useRef, useState } from "./lib.js";
import { Card, Empty } from "./parts.js";

/** A canvas does not follow the theme, so these read well on light and on dark. */
const COLOURS = ["#1b9ac7", "#e08a1e", "#8f6fe8", "#2fa872", "#e0567a", "#9a9a2e"];
const AXIS = {
  stroke: "#7c8896",
  grid: { stroke: "#7c889626", width: 1 },
  ticks: { show: false },
  font: "11px system-ui, sans-serif",
};
const HEIGHT = 190;

/** @typedef {{ label: string, values: (number | null)[] }} Line */
/** @typedef {{ timesMs: number[], recordsPerSecond: number[], bytesPerSecond: number[] | null }} Throughput */
/** @typedef {{ label: string, timesMs: number[], lines: Line[], format: (value: number) => string, binary?: boolean }} Chart */

/** @param {Chart} chart */
function optionsOf({ lines, format, binary }) {
  /** @type {(write: (value: number) => string) => (plot: unknown, values: number[]) => string[]} */
  const each = (write) => (_, values) => values.map(write);
  /** @type {(write: (value: number) => string) => (plot: unknown, value: number | null) => string} */
  const one = (write) => (_, value) => (value == null ? "" : write(value));
  const clock = (/** @type {number} */ ms) => time(ms).slice(11, 19);
  const powersOfTwo = Array.from({ length: 50 }, (_, power) => 2 ** power);
  return {
    ms: 1,
    height: HEIGHT,
    padding: [10, 24, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: {
      y: { range: (/** @type {number[]} */ ...[, , most]) => [0, Math.max(1, most * 1.15)] },
    },
    axes: [
      { ...AXIS, space: 90, size: 28, values: each(clock) },
      {
        ...AXIS,
        size: 62,
        values: each(binary ? bytes : short),
        ...(binary && { incrs: powersOfTwo }),
      },
    ],
    series: [
      { label: "Time", value: one(clock) },
      ...lines.map(({ label }, index) => ({
        label,
        stroke: COLOURS[index],
        fill: lines.length === 1 ? COLOURS[index] + "22" : undefined,
        width: 2,
        points: { show: false },
        value: one(format),
      })),
    ],
  };
}

/** @param {Chart} chart */
function Plot(chart) {
  const frame = useRef(/** @type {any} */ (null));
  const plot = useRef(/** @type {any} */ (null));
  const data = [chart.timesMs, ...chart.lines.map((line) => line.values)];
  useEffect(() => {
    const size = () => ({ width: frame.current.clientWidth, height: HEIGHT });
    const made = new uPlot({ ...optionsOf(chart), ...size() }, data, frame.current);
    const watcher = new ResizeObserver(() => frame.current && made.setSize(size()));
    watcher.observe(frame.current);
    plot.current = made;
    return () => {
      watcher.disconnect();
      made.destroy();
    };
  }, [chart.lines.map((line) => line.label).join()]);
  useEffect(() => void plot.current.setData(data), [chart.timesMs]);
  return html`<div class="plot" role="img" aria-label=${chart.label} ref=${frame} />`;
}

/** @param {Chart} chart */
export const TimeChart = (chart) =>
  chart.timesMs.length < 2
    ? html`<div class="plot">
        <${Empty} title="Taking the first samples">The chart fills while the console is open.<//>
      </div>`
    : html`<${Plot} ...${chart} />`;

/** @param {{ throughput: Throughput }} props */
export function ThroughputCharts({ throughput: { timesMs, recordsPerSecond, bytesPerSecond } }) {
  /**
   * @param {string} label
   * @param {number[]} values
   * @param {typeof rate} format
   */
  const chart = (label, values, format) => html`
    <${Card}
      title=${label + " written"}
      aside=${html`<span class="now">${format(values.at(-1))}<small>/s</small></span>`}
    >
      <${TimeChart}
        label=${label + " written per second"}
        timesMs=${timesMs}
        lines=${[{ label: label + "/s", values }]}
        format=${format}
        binary=${format === bytes}
      />
    <//>
  `;
  return html`
    <div class="pair">
      ${chart("Records", recordsPerSecond, rate)}
      ${bytesPerSecond && chart("Bytes", bytesPerSecond, bytes)}
    </div>
  `;
}

/**
 * One bar for each partition, all in one path, so that thousands cost no more than a few.
 * @param {{ title: string, values: (number | null)[], format: typeof rate, kind?: string, link: (partition: number) => string }} props
 */
export function Skyline({ title, values, format, kind = "", link }) {
  const [pointed, setPointed] = useState(/** @type {number | null} */ (null));
  const most = largest(values);
  const slots = Math.max(values.length, 12);
  const gap = values.length > 150 ? 0 : 0.12;
  const top = values.indexOf(most);
  const named = pointed ?? top;
  /** @param {number} index */
  const bar = (index) =>
    `M${index + gap} 100h${1 - 2 * gap}v-${Math.max(1, most && (100 * (values[index] ?? 0)) / most)}h-${1 - 2 * gap}z`;
  /** @param {any} event */
  const under = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const index = Math.floor((slots * (event.clientX - box.left)) / box.width);
    return index >= 0 && index < values.length ? index : null;
  };
  const caption =
    (pointed != null || most > 0) &&
    `${pointed == null ? "Most: " : ""}${format(values[named])} in partition ${named}`;
  return html`
    <${Card} title=${title} aside=${html`<span class="muted">${caption}</span>`}>
      <svg
        class="skyline ${kind} ${gap ? "" : "dense"}"
        role="img"
        aria-label=${title}
        viewBox="0 0 ${slots} 100"
        preserveAspectRatio="none"
        onPointerMove=${(/** @type {unknown} */ event) => setPointed(under(event))}
        onPointerLeave=${() => setPointed(null)}
        onClick=${(/** @type {unknown} */ event) => {
          const index = under(event);
          if (index != null) {
            location.assign(link(index));
          }
        }}
      >
        <path d=${values.map((_, index) => bar(index)).join("")} />
        ${caption && html`<path class="named" d=${bar(named)} />`}
      </svg>
    <//>
  `;
}
