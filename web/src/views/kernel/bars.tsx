// A table's rows as bars, the longest first.
import * as Plot from "@observablehq/plot";

import type { Metric } from "../../data/cells";
import type { Focus } from "../../data/source";
import { elided, marked, percent, quantity, round, shareSuffix } from "../../format";
import { Chart, GRID } from "../../parts/chart";
import { explaining, levelOf } from "../../parts/figures";
import { useView } from "../../view";

const MOST_BARS = 14;
const LONGEST_LABEL = 38;

interface BarsProps {
  metrics: Metric[];
  focus: Focus;
}

function Bars({
  metrics,
  focus,
  unit,
  lengthOf,
}: BarsProps & { unit: string; lengthOf: (metric: Metric) => number | undefined }) {
  const view = useView();
  const isPercent = unit === "percent";
  const bars = metrics
    .filter(({ name }, index) => metrics.findIndex((other) => other.name === name) === index)
    .map((metric) => ({ metric, length: lengthOf(metric) ?? 0 }))
    .filter(({ length }) => length > 0)
    .sort((a, b) => b.length - a.length)
    .slice(0, MOST_BARS);
  type Bar = (typeof bars)[number];
  const labels = bars.map(({ metric }) => elided(metric.label, LONGEST_LABEL));
  const place = { x: "length", y: (_: Bar, index: number) => index };
  const href = ({ metric }: Bar) => view.href(explaining({ metric, focus }));
  const text = ({ metric, length }: Bar) => marked(quantity(length, unit), metric.estimate);
  const mark = ({ length }: Bar) => (isPercent ? levelOf(length).mark : "");
  const plot = (): Plot.PlotOptions => ({
    height: 24 * bars.length + 34,
    marginTop: 4,
    marginLeft: 14 + 6.8 * Math.max(...labels.map(({ length }) => length)),
    marginRight: bars.some(({ metric }) => shareSuffix(metric.estimate)) ? 112 : 72,
    x: {
      domain: [0, Math.max(isPercent ? 100 : 0, bars[0]?.length ?? 0)],
      label: null,
      ticks: 5,
      tickSize: 0,
      tickFormat: (tick: number) => round(isPercent ? percent(tick) : quantity(tick, unit)),
    },
    y: {
      type: "band",
      label: null,
      tickSize: 0,
      padding: 0.3,
      tickFormat: (index: number) => labels[index],
    },
    marks: [
      Plot.gridX({ ...GRID, ticks: 5 }),
      Plot.barX(bars, {
        ...place,
        href,
        rx: 2,
        fill: ({ length }: Bar) => (isPercent ? levelOf(length).color : "var(--bar)"),
      }),
      Plot.text(bars, { ...place, href, text, textAnchor: "start", dx: 6 }),
      Plot.text(bars, {
        ...place,
        text: mark,
        textAnchor: "end",
        dx: -5,
        fontSize: 9,
        fill: "var(--surface)",
      }),
    ],
  });
  return <Chart label={`The largest figures, in ${unit}`} plot={plot} />;
}

export function LoadBars(props: BarsProps) {
  return <Bars {...props} unit="percent" lengthOf={({ numbers }) => numbers.percent_of_peak} />;
}

/** For metrics of one unit. */
export function MixBars(props: BarsProps) {
  return (
    <Bars {...props} unit={props.metrics[0]?.unit ?? ""} lengthOf={({ numbers }) => numbers.avg} />
  );
}
