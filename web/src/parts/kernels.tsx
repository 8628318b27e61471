// What tables of kernels have in common.
import type { Focus } from "../data/source";
import { fixed, percent } from "../format";
import type { Estimate, NamedKernel, Subject } from "../model";
import { LEAVE_TAB, useView } from "../view";
import { Defined, Gap, Limit, LoadFigure, Marked, Meter, Time, limitText } from "./figures";
import type { Column } from "./table";
import type { Term } from "./terms";

export function KernelLink({ kernel }: { kernel: Pick<NamedKernel, "id" | "name" | "label"> }) {
  const href = useView().href({ ...LEAVE_TAB, tab: "kernel", focus: kernel.id, block: undefined });
  return (
    <a class="kernel" href={href} title={kernel.name.slice(0, 1000)}>
      {kernel.label}
    </a>
  );
}

export function timeColumn<Row>(
  heading: string,
  term: Term,
  value: (row: Row) => number | null,
  estimate?: (row: Row) => Estimate | undefined,
): Column<Row> {
  return {
    heading,
    unit: "ns",
    kind: "number",
    value,
    estimate,
    draw: (row) => <Time term={term} nanoseconds={value(row)} estimate={estimate?.(row)} />,
  };
}

export const SHARE: Column<Subject> = {
  heading: "Time",
  unit: "%",
  value: (row) => row.percent,
  estimate: (row) => row.percent_estimate,
  draw: (row) => (
    <Defined term="share">
      {row.percent === null ? (
        <Gap reason="no_duration" />
      ) : (
        <span class="load">
          <span class="number wide">
            <Marked estimate={row.percent_estimate} brief>
              {percent(row.percent)}
            </Marked>
          </span>
          <Meter percent={row.percent} plain />
        </span>
      )}
    </Defined>
  ),
};

export const LAUNCHES: Column<Subject> = {
  heading: "Launches",
  kind: "number",
  value: (row) => row.count,
  draw: (row) => <Defined term="launches">{fixed(row.count, 0)}</Defined>,
};

export const TOTAL = timeColumn<Subject>(
  "Total",
  "total",
  (row) => row.total_ns,
  (row) => row.estimate,
);

/** A borrowed time is itself a median, so it moves that of all only if most launches have one. */
export const medianEstimate = ({ estimate, count }: Subject) =>
  estimate && 2 * estimate.samples <= count ? estimate : undefined;

export const MEDIAN = timeColumn<Subject>(
  "Median",
  "median",
  (row) => row.median_ns,
  medianEstimate,
);

/** The two loads and the limit, or nothing if no row has a load. */
export function limitColumns<Row extends Subject>(
  rows: Row[],
  focusOf: (row: Row) => Focus,
): Column<Row>[] {
  const sides = [
    ["Compute", "compute"],
    ["Memory", "memory"],
  ] as const;
  const isKnown = (row: Row) => sides.some(([, side]) => row.bottleneck?.[side].metric);
  if (!rows.some(isKnown)) return [];
  return [
    ...sides.map(([heading, side]): Column<Row> => ({
      heading,
      unit: "% of peak",
      value: (row) => row.bottleneck?.[side].percent_of_peak,
      estimate: (row) => row.bottleneck?.[side].estimate,
      draw: (row) =>
        row.bottleneck && <LoadFigure load={row.bottleneck[side]} focus={focusOf(row)} />,
    })),
    {
      heading: "Limit",
      value: ({ bottleneck }) => bottleneck && limitText(bottleneck),
      draw: ({ bottleneck }) => bottleneck && <Limit bottleneck={bottleneck} />,
    },
  ];
}
