// The geometry of the roofline: both axes are logarithmic.
import * as Plot from "@observablehq/plot";

import { compact, figure, marked, rate, round } from "../../format";
import type { Ceiling, Roofline, RooflinePlace, RooflinePoint } from "../../model";
import { GRID } from "../../parts/chart";

export interface Entry extends RooflinePoint {
  key: string;
  label: string;
  href: string;
}

type Domain = [low: number, high: number];

interface Place {
  x: number;
  y: number;
}

interface Mark extends Place {
  entry: Entry;
  level: number;
  from?: Place;
}

const HEIGHT = 500;
const MARGIN = { marginTop: 30, marginRight: 16, marginBottom: 42, marginLeft: 52 };
const SYMBOLS = ["circle", "square", "triangle", "diamond"];

export const levelColor = (level: number) => `var(--series-${level % 4})`;
const roofText = ({ label, value, unit, source }: Ceiling) =>
  `${label} ${rate(value, unit)}${source === "measured" ? "" : "*"}`;

function placeOf(point: RooflinePlace | undefined, level: number): Place | undefined {
  const x = point?.intensities[level];
  return x && point.rate ? { x, y: point.rate } : undefined;
}

/** The ends of an axis that has room around the values. */
const domainOf = (values: number[]): Domain => [Math.min(...values) / 2, Math.max(...values) * 2];

const decadesIn = ([low, high]: Domain) => Math.log10(high / low);

function powersOfTen([low, high]: Domain): number[] {
  const powers = [];
  for (let exponent = Math.ceil(Math.log10(low)); 10 ** exponent <= high; exponent++)
    powers.push(10 ** exponent);
  return powers;
}

/** For each chosen type, the ceilings that its points run under; without a point, all it has. */
function computeRoofs({ ceilings }: Roofline, entries: Entry[], types: string[]): Ceiling[] {
  return ceilings.filter(({ name, data_type = "" }) => {
    const own = entries.filter((entry) => entry.data_type === data_type && entry.compute_ceiling);
    return (
      types.includes(data_type) &&
      (own.length === 0 || own.some((entry) => entry.compute_ceiling === name))
    );
  });
}

function roofMarks(
  memory: (Ceiling & { level: number })[],
  compute: Ceiling[],
  xs: Domain,
  ys: Domain,
  width: number,
) {
  const [left, right, bottom, top] = [...xs, ...ys];
  const peak = compute.length > 0 ? Math.max(...compute.map(({ value }) => value)) : top;
  const widest = Math.max(0, ...memory.map(({ value }) => value));
  const decadeWidth = (width - MARGIN.marginLeft - MARGIN.marginRight) / decadesIn(xs);
  const decadeHeight = (HEIGHT - MARGIN.marginTop - MARGIN.marginBottom) / decadesIn(ys);
  const rotate = (-180 / Math.PI) * Math.atan2(decadeHeight, decadeWidth);
  const halo = { stroke: "var(--surface)", strokeWidth: 4, fontSize: 11 };

  // Roofs of about one height would write over each other, so their labels are staggered.
  const shift = (roofs: Ceiling[], index: number): number => {
    const heights = roofs.map(({ value }) => Math.log10(value) * decadeHeight);
    const taken = heights
      .slice(0, index)
      .flatMap((height, other) =>
        Math.abs(height - (heights[index] ?? 0)) < 14 ? shift(roofs, other) : [],
      );
    return [0, 1, 2, 3].find((place) => !taken.includes(place)) ?? 0;
  };
  const slopes = memory.flatMap((roof, index) => {
    const start = Math.max(left, bottom / roof.value);
    const end = Math.min(right, peak / roof.value);
    const at = start * 10 ** ((14 + 150 * shift(memory, index)) / decadeWidth);
    const color = levelColor(roof.level);
    return [
      Plot.line(
        [
          [start, start * roof.value],
          [end, end * roof.value],
        ],
        { stroke: color, strokeWidth: 2 },
      ),
      Plot.text([[at, at * roof.value]], {
        ...halo,
        text: () => roofText(roof),
        fill: color,
        textAnchor: "start",
        rotate,
        dy: -10,
      }),
    ];
  });
  const plateaus = compute.flatMap((roof, index) => [
    Plot.ruleY([roof.value], {
      x1: widest ? Math.max(left, roof.value / widest) : left,
      x2: right,
      stroke: "var(--soft)",
      strokeWidth: 2,
    }),
    Plot.text([[right, roof.value]], {
      ...halo,
      text: () => roofText(roof),
      fill: "var(--text)",
      textAnchor: "end",
      dx: -4 - 200 * shift(compute, index),
      dy: -10,
    }),
  ]);
  return [...slopes, ...plateaus];
}

function kernelMarks(marks: Mark[], { levels }: Roofline) {
  const color = ({ level }: Mark) => levelColor(level);
  const rightmost = marks.filter(
    (mark) =>
      !marks.some(
        ({ entry, x, level }) =>
          entry === mark.entry && (x > mark.x || (x === mark.x && level < mark.level)),
      ),
  );
  // Names would run into each other at about one height, where keys still fit.
  const isCrowded = rightmost.some((one) =>
    rightmost.some((other) => one !== other && Math.abs(Math.log10(one.y / other.y)) < 0.2),
  );
  const title = ({ entry, level, x, y }: Mark) =>
    `${entry.label} (${entry.data_type})\n${figure(x)} operations per byte at ${levels[level]?.label ?? ""}\n${marked(rate(y, "GOP/s"), entry.estimate)}`;
  return [
    Plot.line(marks, {
      x: "x",
      y: "y",
      z: ({ entry }: Mark) => entry.key,
      stroke: "var(--faint)",
      strokeDasharray: "2 3",
      strokeWidth: 1,
    }),
    Plot.arrow(marks, {
      x1: ({ from }: Mark) => from?.x,
      y1: ({ from }: Mark) => from?.y,
      x2: "x",
      y2: "y",
      stroke: color,
      insetEnd: 8,
    }),
    Plot.dot(marks, {
      x: "x",
      y: "y",
      // Where levels coincide, each still shows around the next.
      r: ({ level }: Mark) => 8 - 1.2 * level,
      fill: color,
      fillOpacity: 0.9,
      stroke: "var(--surface)",
      strokeWidth: 1,
      symbol: ({ level }: Mark) => SYMBOLS[level % 4],
      href: ({ entry }: Mark) => entry.href,
      title,
    }),
    Plot.text(rightmost, {
      x: "x",
      y: "y",
      text: ({ entry }: Mark) =>
        marked(isCrowded ? entry.key : `${entry.label} (${entry.data_type})`, entry.estimate),
      fill: "var(--text)",
      stroke: "var(--surface)",
      fontWeight: 600,
      dy: 19,
    }),
  ];
}

function legendMarks(shown: { label: string; level: number }[]) {
  return shown.flatMap(({ label, level }, index) => {
    const place = {
      frameAnchor: "bottom-right",
      dy: -16 - 18 * (shown.length - 1 - index),
    } as const;
    return [
      Plot.dot([0], {
        ...place,
        dx: -96,
        r: 4.5,
        fill: levelColor(level),
        symbol: SYMBOLS[level % 4],
      }),
      Plot.text([label], { ...place, dx: -84, textAnchor: "start", lineAnchor: "middle" }),
    ];
  });
}

/** Nothing if there is neither a roof nor a point. */
export function rooflinePlot(
  roofline: Roofline,
  entries: Entry[],
  types: string[],
  levels: string[],
) {
  const shown = roofline.levels
    .map((each, level) => ({ ...each, level }))
    .filter(({ name }) => levels.includes(name));
  const marks = entries.flatMap((entry) =>
    shown.flatMap(({ level }): Mark[] => {
      const place = placeOf(entry, level);
      return place && !entry.bypassed[level]
        ? [{ ...place, entry, level, from: placeOf(entry.before, level) }]
        : [];
    }),
  );
  const memory = shown.flatMap(({ name, level }) =>
    roofline.ceilings.filter((roof) => roof.name === name).map((roof) => ({ ...roof, level })),
  );
  const compute = computeRoofs(roofline, entries, types);

  // Each ridge is in view, with some slope before it and some plateau after it.
  const ridges = memory.flatMap((slope) =>
    compute.flatMap(({ value }) => [
      { x: value / slope.value / 10, y: value / 10 },
      { x: (value / slope.value) * 3, y: value },
    ]),
  );
  const places: Place[] = [...ridges, ...marks, ...marks.flatMap(({ from }) => from ?? [])];
  if (places.length === 0) return undefined;
  // The compute roofs are labelled at the right, clear of the points.
  const xs = domainOf([...places.map(({ x }) => x), ...marks.map(({ x }) => 4 * x)]);
  const ys = domainOf([...places.map(({ y }) => y), ...compute.map(({ value }) => value)]);
  const axis = (domain: Domain, label: string): Plot.ScaleOptions => ({
    type: "log",
    domain,
    ticks: powersOfTen(domain),
    tickSize: 0,
    tickFormat: (tick: number) =>
      tick < 1 ? String(Number(tick.toPrecision(1))) : round(compact(tick)),
    label,
    labelArrow: false,
  });
  return (width: number): Plot.PlotOptions => ({
    ...MARGIN,
    height: HEIGHT,
    r: { type: "identity" },
    x: { ...axis(xs, "Operations per byte"), labelAnchor: "center" },
    y: axis(ys, "Giga-operations per second"),
    marks: [
      Plot.gridX(powersOfTen(xs), GRID),
      Plot.gridY(powersOfTen(ys), GRID),
      ...roofMarks(memory, compute, xs, ys, width),
      ...kernelMarks(marks, roofline),
      ...legendMarks(shown),
    ],
  });
}
