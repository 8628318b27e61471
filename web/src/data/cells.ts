import type { Estimate, Input, MetricRow, MetricTable, Missing, Statistic } from "../model";

/** A number for each statistic of its table, or the reason why there are none. */
type Cell = Input["mean"];

export interface Value {
  missing?: Missing;
  estimate?: Estimate;
  numbers: Partial<Record<Statistic, number>>;
}

export type Metric = MetricRow & Value;

export function valueOf(cell: Cell, statistics: readonly Statistic[]): Value {
  if (typeof cell === "string") return { missing: cell, numbers: {} };
  const { numbers, estimate } = Array.isArray(cell) ? { numbers: cell, estimate: undefined } : cell;
  return {
    estimate,
    numbers: Object.fromEntries(statistics.map((name, i) => [name, numbers[i] ?? undefined])),
  };
}

/** The rows of a table, with the values of its one subject. */
export function metricsOf({ rows, subjects, statistics }: MetricTable): Metric[] {
  return rows.map((row, i) => ({
    ...row,
    ...valueOf(subjects[0]?.cells[i] ?? "not_collected", statistics),
  }));
}

/** Why there is no value at all, if there is none. */
export function commonGap(metrics: Value[]): Missing | undefined {
  if (metrics.some(({ missing }) => !missing)) return undefined;
  return (
    metrics.find(({ missing }) => missing !== "not_on_this_chip")?.missing ?? "not_on_this_chip"
  );
}
