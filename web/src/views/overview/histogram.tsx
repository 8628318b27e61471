import * as Plot from "@observablehq/plot";

import { compact, count, duration, round } from "../../format";
import type { Bin } from "../../model";
import { Card } from "../../parts/card";
import { Chart, GRID } from "../../parts/chart";
import { Empty } from "../../parts/remarks";

const label = (nanoseconds: number) => round(duration(nanoseconds));

function histogramPlot(bins: Bin[], width: number): Plot.PlotOptions {
  const edges = [bins[0]?.from_ns ?? 0, ...bins.map(({ to_ns }) => to_ns)];
  const every = Math.ceil((edges.length * 52) / width);
  const filled = bins.map((bin, index) => ({ ...bin, index })).filter((bin) => bin.count > 0);
  type Filled = (typeof filled)[number];
  // A few bins keep their usual width, in the middle.
  const spare = Math.max(0, 6 - bins.length) / 2;
  return {
    height: 320,
    marginTop: 34,
    marginRight: 28,
    marginBottom: 40,
    x: {
      domain: [-spare, bins.length + spare],
      label: "Duration of a launch",
      labelAnchor: "center",
      labelArrow: false,
      ticks: [...edges.keys()].filter((index) => index % every === 0),
      tickFormat: (index: number) => label(edges[index] ?? 0),
    },
    y: {
      label: "Launches",
      labelArrow: false,
      ticks: 4,
      tickSize: 0,
      tickFormat: (n: number) => (Number.isInteger(n) ? round(compact(n)) : ""),
    },
    marks: [
      Plot.gridY({ ...GRID, ticks: 4 }),
      Plot.rectY(filled, {
        x1: "index",
        x2: ({ index }: Filled) => index + 1,
        y: "count",
        fill: "var(--bar)",
        insetLeft: 1.5,
        insetRight: 1.5,
        title: (bin: Filled) =>
          `${count(bin.count, "launch")} of ${label(bin.from_ns)} to ${label(bin.to_ns)}, ${duration(bin.total_ns)} in all`,
      }),
      Plot.text(filled, {
        x: ({ index }: Filled) => index + 0.5,
        y: "count",
        text: (bin: Filled) => compact(bin.count),
        dy: -9,
      }),
      Plot.ruleY([0], { stroke: "var(--faint)" }),
    ],
  };
}

export function Histogram({ bins }: { bins: Bin[] }) {
  const title = "Kernel time histogram";
  if (bins.length === 0) {
    return (
      <Card title={title}>
        <Empty>The recording has no usable times.</Empty>
      </Card>
    );
  }
  const csv = () => [
    ["From (ns)", "To (ns)", "Launches", "Total (ns)"],
    ...bins.map((bin) => [bin.from_ns, bin.to_ns, bin.count, bin.total_ns]),
  ];
  return (
    <Card title={title} svg csv={csv}>
      <Chart label="Launches by their duration" plot={(width) => histogramPlot(bins, width)} />
    </Card>
  );
}
