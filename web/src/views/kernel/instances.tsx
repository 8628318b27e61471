// A figure for each L2 channel, shader engine or CU, as a heat map with the numbers written in.
import * as Plot from "@observablehq/plot";

import type { Metric } from "../../data/cells";
import type { Focus } from "../../data/source";
import { figure, marked, quantity, words } from "../../format";
import { Chart } from "../../parts/chart";
import { explaining } from "../../parts/figures";
import { useView } from "../../view";

const ROW_HEIGHT = 26;

export function InstanceChart({
  metrics,
  focus,
  per,
}: {
  metrics: Metric[];
  focus: Focus;
  per: string;
}) {
  const view = useView();
  // A table may have several quantities for each instance. One that is 0 throughout is not drawn.
  const drawn = [
    ...new Set(metrics.filter(({ numbers }) => numbers.avg).map(({ label }) => label)),
  ];
  const cells = metrics.filter(({ label }) => drawn.includes(label));
  const highest = Math.max(...cells.map(({ numbers }) => numbers.avg ?? 0));
  // Differences of a few percent stay faint, and those of a fifth or more take the whole scale.
  const lowest = Math.min(0.8 * highest, ...cells.map(({ numbers }) => numbers.avg ?? highest));
  const instances = cells.length / drawn.length;

  const plot = (width: number): Plot.PlotOptions => {
    const across = Math.min(instances, width > 800 ? 16 : 8);
    const place = {
      x: ({ instance = 0 }: Metric) => instance % across,
      y: ({ instance = 0 }: Metric) => instance - (instance % across),
      fy: "label",
    };
    const title = ({ instance, numbers: { avg }, unit, missing, estimate }: Metric) =>
      `${per} ${instance ?? ""}: ${avg === undefined ? words(missing ?? "unknown") : marked(`${figure(avg)} ${unit}`, estimate)}`;
    return {
      height: drawn.length * (ROW_HEIGHT * Math.ceil(instances / across) + 12) + 26,
      marginTop: 24,
      marginBottom: 2,
      marginLeft: 36,
      marginRight: drawn[0] ? 22 : 0,
      padding: 0.06,
      x: {
        type: "band",
        axis: "top",
        label: null,
        tickSize: 0,
        tickFormat: (offset: number) => `+${offset}`,
      },
      y: { type: "band", label: null, tickSize: 0 },
      fy: { domain: drawn, axis: null },
      opacity: { domain: [lowest, highest], range: [0.06, 0.5], clamp: true },
      marks: [
        Plot.cell(cells, {
          ...place,
          title,
          rx: 3,
          fill: "var(--heat)",
          fillOpacity: ({ numbers }: Metric) => numbers.avg ?? 0,
          href: (metric: Metric) => view.href(explaining({ metric, focus })),
        }),
        Plot.text(cells, {
          ...place,
          fontSize: 11,
          fill: "var(--text)",
          pointerEvents: "none",
          text: ({ numbers: { avg }, unit, estimate }: Metric) =>
            avg === undefined
              ? "–"
              : (estimate ? "≈" : "") + quantity(avg, unit === "percent" ? unit : ""),
        }),
        Plot.text(drawn, {
          fy: String,
          text: String,
          frameAnchor: "right",
          textAnchor: "middle",
          rotate: 90,
          dx: 12,
        }),
      ],
    };
  };
  return (
    <>
      <Chart label={`A heat map by ${per}`} plot={plot} />
      <p class="hint">
        A cell is the average of one {per === "CU" ? per : per.toLowerCase()}, whose number is its
        row plus its column. The shade runs from {figure(lowest)} to {figure(highest)}{" "}
        {cells[0]?.unit}.
      </p>
    </>
  );
}
