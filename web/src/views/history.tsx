// One kernel's time in each of the server's workloads.
import * as Plot from "@observablehq/plot";

import { useFocus } from "../data/focus";
import { Loaded, useData } from "../data/loading";
import { type Source, useSource } from "../data/source";
import { count, date, duration, elided, round, words } from "../format";
import type { Visit } from "../model";
import { Card } from "../parts/card";
import { Chart, GRID } from "../parts/chart";
import { TextField } from "../parts/controls";
import { KernelChoice } from "../parts/kernel_choice";
import { medianEstimate, timeColumn } from "../parts/kernels";
import { Empty, Notes } from "../parts/remarks";
import { type Column, Table, csvOf } from "../parts/table";
import { LEAVE_WORKLOAD, type View, go, useView, withoutFilters } from "../view";

type Point = Visit & Required<Pick<Visit, "kernel">>;

const linkTo = (view: View, { workload, kernel }: Point) =>
  view.href({ ...LEAVE_WORKLOAD, tab: "kernel", workload, focus: kernel.id });

function historyPlot(view: View, points: Point[], width: number): Plot.PlotOptions {
  const median = ({ kernel }: Point) => kernel.median_ns;
  const place = { x: "workload", y: median };
  const isTight = points.length * 150 > width;
  const every = Math.ceil((points.length * 24) / width);
  return {
    height: 340,
    marginLeft: 80,
    marginTop: 34,
    marginBottom: isTight ? 90 : 30,
    x: {
      type: "point",
      label: null,
      domain: points.map(({ workload }) => workload),
      ticks: points.filter((_, i) => i % every === 0).map(({ workload }) => workload),
      tickFormat: (id: string) => elided(id, 22),
      tickRotate: isTight ? -30 : 0,
    },
    y: {
      zero: true,
      nice: true,
      label: "Median time",
      labelArrow: false,
      tickSize: 0,
      ticks: 5,
      tickFormat: (ns: number) => round(duration(ns)),
    },
    marks: [
      Plot.gridY({ ...GRID, ticks: 5 }),
      Plot.ruleX(points, {
        x: "workload",
        y1: ({ kernel }: Point) => kernel.min_ns,
        y2: ({ kernel }: Point) => kernel.max_ns,
        stroke: "var(--bar)",
        strokeWidth: 7,
        strokeOpacity: 0.3,
      }),
      // Times on different GPUs are not joined.
      Plot.line(points, { ...place, z: "device", stroke: "var(--bar)", strokeWidth: 2 }),
      Plot.dot(points, {
        ...place,
        r: ({ workload }: Point) => (workload === view.get("workload") ? 7 : 4),
        fill: "var(--accent)",
        href: (point: Point) => linkTo(view, point),
        title: (point: Point) =>
          `${point.workload} on ${point.device ?? ""}: ${duration(median(point))}`,
      }),
    ],
    r: { type: "identity" },
  };
}

function historyColumns(view: View): Column<Point>[] {
  const current = view.get("workload");
  const comparing = (baseline: string) =>
    view.href({ ...withoutFilters("baseline"), tab: "compare", baseline });
  return [
    {
      heading: "Workload",
      kind: "name",
      value: ({ workload }) => workload,
      draw: (point) => <a href={linkTo(view, point)}>{point.workload}</a>,
    },
    {
      heading: "Saved",
      kind: "aside",
      value: ({ saved_at }) => new Date(1000 * saved_at).toISOString(),
      draw: ({ saved_at }) => date(saved_at),
    },
    { heading: "GPU", value: ({ device }) => device },
    { heading: "Launches", kind: "number", value: ({ kernel }) => kernel.count },
    timeColumn(
      "Median",
      "median",
      ({ kernel }) => kernel.median_ns,
      ({ kernel }) => medianEstimate(kernel),
    ),
    timeColumn("Shortest", "extreme", ({ kernel }) => kernel.min_ns),
    timeColumn("Longest", "extreme", ({ kernel }) => kernel.max_ns),
    {
      heading: "Found by",
      kind: "aside",
      value: ({ kernel }) => words(kernel.paired_by),
      draw: ({ workload, kernel }) => (
        <>
          {words(kernel.paired_by)}
          {workload !== current && (
            <>
              {" "}
              · <a href={comparing(workload)}>compare</a>
            </>
          )}
        </>
      ),
    },
  ];
}

function History({
  kernel,
  load,
}: {
  kernel: number;
  load: Required<Source>["server"]["history"];
}) {
  const view = useView();
  const visits = useData(load, view.side().workload, kernel, view.get("match") ?? "");
  return (
    <Loaded data={visits}>
      {(all) => {
        const points = all.filter((visit): visit is Point => visit.kernel !== undefined);
        const columns = historyColumns(view);
        if (points.length === 0) return <Empty>No workload that matches has this kernel.</Empty>;
        return (
          <>
            <Card title="Time across workloads" svg csv={() => csvOf(columns, points)}>
              <Chart
                label="Median time in each workload"
                plot={(width) => historyPlot(view, points, width)}
              />
              <p class="hint">
                The kernel is in {points.length} of the newest {count(all.length, "workload")},
                shown oldest first and unfiltered. A bar runs from the shortest launch to the
                longest.
              </p>
              <Table
                columns={columns}
                rows={points}
                isCurrent={({ workload }) => workload === view.get("workload")}
              />
            </Card>
            <Notes
              notes={all.flatMap(({ workload, error }) =>
                error ? `${workload} is left out: ${error}` : [],
              )}
            />
          </>
        );
      }}
    </Loaded>
  );
}

export function HistoryView() {
  const view = useView();
  const { server } = useSource();
  const { focus, overview } = useFocus();
  return (
    <>
      <div class="controls">
        <KernelChoice overview={overview.value} />
        <TextField
          label="Workloads with"
          value={view.get("match") ?? ""}
          example="part of the name"
          onChange={(match) => go({ match })}
        />
      </div>
      {server && typeof focus === "number" ? (
        <History kernel={focus} load={server.history} />
      ) : (
        <Loaded data={overview}>
          {() => <Empty>A history is of one kernel, and none is chosen.</Empty>}
        </Loaded>
      )}
    </>
  );
}
