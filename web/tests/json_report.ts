// The JSON report of `ridge analyze`, which the page's numbers are checked against.
import { ridge } from "./ridge";

export interface JsonMetric {
  id: string;
  name: string;
  unit: string;
  values: { avg?: number };
  missing?: string;
}

export interface JsonKernel {
  name: string;
  label: string;
  count: number;
  total_ns: number;
  median_ns: number;
  percent: number;
  metrics: JsonMetric[];
}

export interface JsonWorkload {
  dispatch_count: number;
  kernels: JsonKernel[];
  metrics: JsonMetric[];
  findings: { advice: string }[];
}

export interface JsonReport {
  workloads: JsonWorkload[];
  comparisons: {
    kernels: {
      speedup: { value: number };
      changes: { name: string; baseline: number; current: number }[];
    }[];
  }[];
}

export const analyze = (...args: string[]) =>
  JSON.parse(
    ridge("analyze", ...args, "--output-format", "json", "--output-name", "-"),
  ) as JsonReport;

export function first<T>(items: T[]): T {
  if (items[0] === undefined) throw new Error("the list is empty");
  return items[0];
}

const SCALES: Partial<Record<string, number>> = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 };

/** Whether `text`, such as "≈1,234.50" or "93.8 µs", is `value` to the digits that it shows. */
export function shows(text: string | undefined, value: number): boolean {
  const parts = /^≈?([-+]?[\d.]+)(e-\d+)? ?(ns|µs|ms|s)?/.exec(
    text?.replaceAll(",", "").replace("−", "-") ?? "",
  );
  const [, digits = "NaN", exponent = "", unit = "ns"] = parts ?? [];
  const scale = (SCALES[unit] ?? 1) * Number(`1${exponent}`);
  const halfStep = 0.5 * 10 ** -(digits.split(".")[1]?.length ?? 0);
  // Figures for single channels come with six digits.
  return Math.abs(Number(digits) - value / scale) <= halfStep + 1e-5 * Math.abs(value / scale);
}
