// Numbers for people to read.
import type { Estimate, Missing, Unknown } from "./model";

const formats = new Map<number, Intl.NumberFormat>();

export function fixed(value: number, decimals: number): string {
  const format =
    formats.get(decimals) ??
    new Intl.NumberFormat("en-US", {
      minimumFractionDigits: decimals,
      maximumFractionDigits: decimals,
    });
  formats.set(decimals, format);
  return format.format(value).replace("-", "−");
}

/** For tables: two decimals where they matter, and never a 0 that is not one. */
export function figure(value: number): string {
  const size = Math.abs(value);
  if (Number.isInteger(value) || size >= 1e4) return fixed(value, 0);
  return size < 0.005 ? value.toExponential(1).replace(/^-/, "−") : fixed(value, 2);
}

/** Three significant digits, dividing by 1000 for each suffix passed over. */
function scaled(value: number, suffixes: readonly string[]): string {
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step + 1 < suffixes.length; step++) value /= 1000;
  const size = Math.abs(value);
  const digits = size < 9.995 ? (step > 0 ? fixed(value, 2) : figure(value)) : undefined;
  const isWhole = size >= 99.95 || (step === 0 && Number.isInteger(value));
  return (digits ?? fixed(value, isWhole ? 0 : 1)) + (suffixes[step] ?? "");
}

export function compact(value: number): string {
  const size = Math.abs(value);
  if (size < 1e4 && (size >= 100 || Number.isInteger(value))) return fixed(value, 0);
  return scaled(value, ["", "k", "M", "G", "T", "P"]);
}

export function duration(nanoseconds: Unknown): string {
  return nanoseconds === null ? "unknown" : scaled(nanoseconds, [" ns", " µs", " ms", " s"]);
}

/** A rate whose unit starts with G, rescaled: "4.32 TB/s". */
export function rate(value: number, gigaUnit: string): string {
  return scaled(value, [" G", " T", " P"]) + gigaUnit.slice(1);
}

export function percent(value: Unknown): string {
  if (value === null) return "unknown";
  return value > 0 && value < 0.05 ? "<0.1%" : `${fixed(value, 1)}%`;
}

/** A short figure, with as much of its unit as a chart has room for. */
export function quantity(value: number, unit: string): string {
  if (unit === "percent") return percent(value);
  if (unit === "ns") return duration(value);
  if (/^G\w+\/s$/.test(unit)) return rate(value, unit);
  if (unit.startsWith("bytes")) return scaled(value, [" B", " kB", " MB", " GB", " TB", " PB"]);
  return compact(value) + (unit === "cycles" ? " cy" : "");
}

/** A round number on an axis: "20 µs" for "20.0 µs". */
export const round = (text: string) => text.replace(/(\.\d*[1-9])0+(?!\d)|\.0+(?!\d)/, "$1");

export const signed = (text: string, value: number) => (value > 0 ? `+${text}` : text);

export function count(number: number, noun: string): string {
  const plural = noun.endsWith("ch") ? "es" : "s";
  return `${fixed(number, 0)} ${noun}${number === 1 ? "" : plural}`;
}

/** Only all is 100%, and only nothing 0%. */
export function share(part: number): string {
  if (part > 0 && part < 0.01) return "<1%";
  return `${fixed(100 * (part < 1 ? Math.min(part, 0.99) : part), 0)}%`;
}

/** What follows an estimate that describes only a part of the time. */
export const shareSuffix = (estimate?: Estimate) =>
  estimate && estimate.time_coverage < 1 ? ` (${share(estimate.time_coverage)})` : "";

/** "12 µs" if it was measured, and otherwise "≈12 µs" or "≈12 µs (38%)". */
export const marked = (text: string, estimate?: Estimate) =>
  estimate ? `≈${text}${shareSuffix(estimate)}` : text;

/** The text report's mark, as the page writes it. */
export const remarked = (text: string) => text.replaceAll("~", "≈");

export function estimateText(estimate: Estimate): string {
  const { method, shared, scaled, samples, spread, coverage, time_coverage } = estimate;
  const launches = samples === 0 ? "similar launches" : count(samples, "launch");
  const sampled = scaled
    ? "counts of similar launches, scaled by timer samples"
    : `timer samples of ${launches}`;
  return [
    "estimated from ",
    method === "timer" ? sampled : count(samples, "sample"),
    shared ? ", shared with other work" : "",
    spread === null ? "" : `, spread ${percent(100 * spread)}`,
    `, describing ${share(coverage)} of the launches`,
    coverage < 1 ? ` and ${share(time_coverage)} of the time` : "",
  ].join("");
}

export const words = (name: string) => name.replaceAll("_", " ");

export function date(seconds: number): string {
  return new Date(1000 * seconds).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
}

export const elided = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

export const WHY_MISSING: Record<Missing, string> = {
  not_on_this_chip: "This GPU has no such unit or counter.",
  not_collected: "The counters that it needs were not recorded.",
  suspect: "A counter read 0 where it cannot be, and was set aside.",
  no_duration: "The recording has no usable times to divide by.",
  no_activity: "Nothing happened in this unit, so there is nothing to divide by.",
};
