import { compact, duration, elided, quantity, round } from "../../format";
import {
  LABEL_WIDTH,
  type Lane,
  ROW_HEIGHT,
  RULER_HEIGHT,
  type Viewport,
  groupTop,
  isVisible,
  laneBottom,
  nsPerPixel,
  xOf,
  yOf,
} from "./layout";
import {
  DOUBT_MARKS,
  type Samples,
  type Slice,
  type Slices,
  type TimelineWindow,
  lastUpTo,
} from "./model";
import { CHARACTER_WIDTH, type Painter } from "./painters";

export interface Scene {
  port: Viewport;
  lanes: Lane[];
  window?: TimelineWindow;
  /** The chosen event, and those that it launched or was launched by. */
  marked: Slice[];
  /** A short name for a kernel's full one. */
  labelOf: (name: string) => string;
}

const COLORS = ["surface", "wash", "line", "text", "soft", "bar"] as const;
type Palette = Record<(typeof COLORS)[number], string>;

function readPalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  return Object.fromEntries(
    COLORS.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]),
  ) as Palette;
}

// Slices are light in both themes, so that one dark ink reads on all.
const INK = "#14202e";
const KERNEL_COLORS = [
  "#7fb0f5",
  "#6fcfb4",
  "#b5a1f2",
  "#f2a9c4",
  "#8fd3ee",
  "#b4d777",
  "#f3b98a",
  "#d9a5e8",
];
const KIND_COLORS: Partial<Record<string, string>> = {
  copy: "#f0c75e",
  fill: "#e6d79a",
  call: "#b4c2d6",
  wait: "#ee9d94",
  lock_wait: "#ee9d94",
  condition_wait: "#e3b9b4",
  range: "#c5d8c0",
};

function colorOf(name: string, kind: string): string {
  if (kind !== "kernel") return KIND_COLORS[kind] ?? "#c4c8cf";
  let hash = 0;
  for (const character of name.slice(0, 200))
    hash = (hash * 31 + character.charCodeAt(0)) % 1_000_003;
  return KERNEL_COLORS[hash % KERNEL_COLORS.length] ?? INK;
}

/** Round times, about 110 pixels apart. */
function ticksOf(port: Viewport): { ticks: number[]; step: number } {
  const least = Math.max(1, 110 * nsPerPixel(port));
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const ticks = [];
  for (let time = Math.ceil(port.start_ns / step) * step; time < port.end_ns; time += step)
    ticks.push(time);
  return { ticks, step };
}

/** Far into a run, ticks count from the first of them, whose time stands in the corner. */
function paintRuler(painter: Painter, port: Viewport, palette: Palette): void {
  const { ticks, step } = ticksOf(port);
  const origin = port.end_ns > 500 * step ? (ticks[0] ?? 0) : 0;
  painter.box(0, 0, port.width, RULER_HEIGHT, palette.surface);
  painter.box(0, RULER_HEIGHT - 1, port.width, 1, palette.line);
  if (origin > 0)
    painter.text(`from ${round((origin / 1e9).toFixed(9))} s`, 8, RULER_HEIGHT / 2, palette.soft);
  for (const time of ticks) {
    painter.box(Math.round(xOf(port, time)), 6, 1, RULER_HEIGHT - 6, palette.line);
    const text = (origin > 0 ? "+" : "") + round(duration(time - origin));
    painter.text(text, xOf(port, time) + 5, RULER_HEIGHT / 2, palette.soft);
  }
}

function extentOf(port: Viewport, start: number, length: number): [left: number, width: number] {
  const left = Math.max(LABEL_WIDTH, xOf(port, start));
  return [left, Math.min(port.width, xOf(port, start + length)) - left];
}

function paintSlices(
  painter: Painter,
  port: Viewport,
  slices: Slices,
  y: number,
  styles: { color: string; label: string; opacity: number }[],
): void {
  let painted = 0;
  const last = lastUpTo(slices.start, port.end_ns);
  for (let i = Math.max(0, lastUpTo(slices.start, port.start_ns)); i <= last; i++) {
    const length = slices.duration[i] ?? 0;
    const [left, width] = extentOf(port, slices.start[i] ?? 0, length);
    const style = styles[slices.name[i] ?? 0];
    if (!style || width < 0 || left + width < painted) continue;
    painted = left + Math.max(width, 1);
    // Merged events are as solid as the time that they fill.
    const isMerged = (slices.count[i] ?? 1) > 1;
    const opacity =
      isMerged && length > 0 ? 0.45 + (0.55 * (slices.busy[i] ?? 0)) / length : style.opacity;
    painter.box(
      left,
      y + 1,
      width > 4 ? width - 1 : Math.max(width, 1),
      ROW_HEIGHT - 2,
      style.color,
      opacity,
    );
    const room = Math.floor((width - 8) / CHARACTER_WIDTH);
    const label = isMerged ? `${slices.count[i] ?? 0} events` : style.label;
    if (room >= 4) painter.text(elided(label, room), left + 4, y + ROW_HEIGHT / 2, INK);
  }
}

function paintCounter(
  painter: Painter,
  port: Viewport,
  lane: Lane,
  samples: Samples,
  palette: Palette,
): void {
  const first = Math.max(0, lastUpTo(samples.time, port.start_ns));
  const last = lastUpTo(samples.time, port.end_ns);
  const highest = samples.max
    .slice(first, last + 1)
    .reduce<number>((a, b) => Math.max(a, b ?? 0), 0);
  const bottom = yOf(port, lane.top + lane.height);
  for (let i = first; i <= last && highest > 0; i++) {
    const time = samples.time[i] ?? 0;
    const [left, width] = extentOf(port, time, (samples.time[i + 1] ?? port.end_ns) - time);
    const [peak = 0, level = 0] = [samples.max, samples.last].map(
      (values) => (0.85 * lane.height * Math.max(0, values[i] ?? 0)) / highest,
    );
    painter.box(left, bottom - level, width, level, palette.bar, 0.45);
    if (peak > level) painter.box(left, bottom - peak, 1, peak - level, palette.bar, 0.45);
  }
  const { unit } = lane.track;
  const top = unit === "bytes" ? quantity(highest, unit) : `${compact(highest)} ${unit}`;
  if (last >= 0)
    painter.text(`up to ${top}`, 16, bottom - lane.height + ROW_HEIGHT + 6, palette.soft);
}

function paintFrame(painter: Painter, port: Viewport, lane: Lane, palette: Palette): void {
  if (lane.opensGroup) {
    const y = yOf(port, groupTop(lane));
    painter.box(0, y, port.width, 26, palette.wash);
    painter.text(lane.track.group, 8, y + 13, palette.text, true);
  }
  const room = Math.floor((LABEL_WIDTH - 22) / CHARACTER_WIDTH);
  painter.text(
    elided(lane.track.name, room),
    16,
    yOf(port, lane.top) + ROW_HEIGHT / 2,
    palette.text,
  );
  painter.box(0, yOf(port, laneBottom(lane)) - 1, port.width, 1, palette.line);
}

/** Shades every track of a process over the stretches in which counting held it up. */
function paintDisturbances(
  painter: Painter,
  { port, lanes, window }: Scene,
  palette: Palette,
): void {
  for (const { id, rows = [] } of window?.tracks ?? []) {
    const group = lanes.find(({ track }) => track.id === id)?.track.group;
    const own = lanes.filter(({ track }) => track.group === group);
    const [first, last] = [own[0], own.at(-1)];
    if (!first || !last) continue;
    const [top, bottom] = [yOf(port, first.top), yOf(port, laneBottom(last))];
    for (const { name, start, duration: lengths, busy } of rows) {
      name.forEach((label, i) => {
        if (window?.kinds[label] !== "pause" || window.doubts?.[label] !== "disturbed") return;
        const length = lengths[i] ?? 0;
        const [left, width] = extentOf(port, start[i] ?? 0, length);
        const opacity = (0.18 * (busy[i] ?? 0)) / Math.max(length, 1);
        if (width > 0) painter.box(left, top, width, bottom - top, palette.soft, opacity);
      });
    }
  }
}

function paintMark(
  painter: Painter,
  port: Viewport,
  lane: Lane,
  slice: Slice,
  color: string,
): void {
  const [left, extent] = extentOf(port, slice.start_ns, slice.duration_ns);
  if (extent < 0) return;
  const [y, width] = [yOf(port, lane.top + slice.row * ROW_HEIGHT), Math.max(extent, 2)];
  for (const edge of [y - 1, y + ROW_HEIGHT - 1]) painter.box(left, edge, width, 2, color);
  for (const edge of [left - 1, left + width - 1])
    painter.box(edge, y - 1, 2, ROW_HEIGHT + 2, color);
}

export function paint(painter: Painter, scene: Scene): void {
  const { port, lanes, window, marked, labelOf } = scene;
  const palette = readPalette();
  const styles = (window?.names ?? []).map((name, i) => ({
    color: colorOf(name, window?.kinds[i] ?? ""),
    label: DOUBT_MARKS[window?.doubts?.[i] ?? ""] + labelOf(name),
    opacity: window?.doubts?.[i] ? 0.6 : 1,
  }));
  painter.box(0, 0, port.width, port.height, palette.surface);
  for (const time of ticksOf(port).ticks)
    painter.box(Math.round(xOf(port, time)), 0, 1, port.height, palette.line, 0.6);
  paintDisturbances(painter, scene, palette);
  for (const lane of lanes.filter((each) => isVisible(port, each))) {
    paintFrame(painter, port, lane, palette);
    const { rows = [], counter } = window?.tracks.find(({ id }) => id === lane.track.id) ?? {};
    rows.forEach((slices, row) =>
      paintSlices(painter, port, slices, yOf(port, lane.top + row * ROW_HEIGHT), styles),
    );
    if (counter) paintCounter(painter, port, lane, counter, palette);
    for (const slice of marked)
      if (slice.track === lane.track.id) paintMark(painter, port, lane, slice, palette.text);
  }
  paintRuler(painter, port, palette);
}
