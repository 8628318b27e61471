// The tables of one block. Their shape chooses their picture, so users' own panels get one too.
import { useEffect, useRef } from "preact/hooks";

import { type Metric, commonGap, metricsOf } from "../../data/cells";
import { Loaded } from "../../data/loading";
import type { Focus } from "../../data/source";
import { WHY_MISSING, estimateText, words } from "../../format";
import type { MetricTable, Statistic } from "../../model";
import { Card } from "../../parts/card";
import { Explained, Legend, Meter, StatisticText } from "../../parts/figures";
import { Empty } from "../../parts/remarks";
import { type Column, Table, csvOf } from "../../parts/table";
import { useView } from "../../view";
import { LoadBars, MixBars } from "./bars";
import { InstanceChart } from "./instances";
import { MemoryChart } from "./memory_chart";
import { useTables } from "./tables";

const HEADINGS: Record<Statistic, string> = {
  avg: "Avg",
  min: "Min",
  max: "Max",
  q1: "Q1",
  median: "Median",
  q3: "Q3",
  stddev: "Std dev",
  peak: "Peak",
  percent_of_peak: "% of peak",
};

/** Fewer rows than this read as fast as their picture. */
const FEWEST_CHARTED = 5;

function statisticColumn(statistic: Statistic, focus: Focus): Column<Metric> {
  return {
    heading: HEADINGS[statistic],
    kind: "number",
    value: ({ numbers }) => numbers[statistic],
    draw: (metric) =>
      (statistic === "avg" || metric.numbers[statistic] !== undefined) && (
        <Explained metric={metric} focus={focus} minor={statistic !== "avg"}>
          <StatisticText value={metric} statistic={statistic} />
        </Explained>
      ),
  };
}

function meterColumn(loadOf: (metric: Metric) => number | undefined): Column<Metric> {
  const draw = (metric: Metric) => {
    const load = loadOf(metric);
    return load !== undefined && <Meter percent={load} />;
  };
  return { heading: "", kind: "picture", value: loadOf, draw };
}

function columnsOf(
  { per, statistics }: MetricTable,
  metrics: Metric[],
  focus: Focus,
): Column<Metric>[] {
  const metered: Statistic = statistics.includes("percent_of_peak") ? "percent_of_peak" : "avg";
  const loadOf = ({ numbers, unit }: Metric) =>
    metered !== "avg" || unit === "percent" ? numbers[metered] : undefined;
  const meters = metrics.some((metric) => loadOf(metric) !== undefined)
    ? [meterColumn(loadOf)]
    : [];
  // An estimate has no statistic but its average.
  const known = statistics.filter(
    (name) => name === "avg" || metrics.some(({ numbers }) => numbers[name] !== undefined),
  );
  return [
    { heading: "Id", kind: "aside", value: ({ id }) => id },
    { heading: "Name", kind: "csv", value: ({ name }) => name },
    {
      heading: "Metric",
      kind: "name",
      value: ({ label, instance }) =>
        per ? `${per} ${instance ?? ""}${label && ": "}${label}` : label,
    },
    ...known.flatMap((name) => [statisticColumn(name, focus), ...(name === metered ? meters : [])]),
    { heading: "Unit", kind: "aside", value: ({ unit }) => unit },
    {
      heading: "Remark",
      kind: "csv",
      value: ({ missing, estimate }) =>
        missing ? words(missing) : estimate && estimateText(estimate),
    },
  ];
}

function pictureOf(table: MetricTable, metrics: Metric[]) {
  const several = (statistic: Statistic) =>
    metrics.filter(({ numbers }) => numbers[statistic]).length > 1;
  if (table.per) return metrics.some(({ numbers }) => numbers.avg) ? InstanceChart : undefined;
  if (metrics.length < FEWEST_CHARTED) return undefined;
  if (table.statistics.includes("percent_of_peak"))
    return several("percent_of_peak") ? LoadBars : undefined;
  const hasOneUnit = metrics.every(({ unit }) => unit === metrics[0]?.unit);
  return hasOneUnit && several("avg") ? MixBars : undefined;
}

function TableCard({ table, focus }: { table: MetricTable; focus: Focus }) {
  const view = useView();
  const metrics = metricsOf(table);
  const gap = commonGap(metrics);
  if (gap && (table.per || gap !== "no_activity")) {
    return (
      <Card number={table.id} title={table.title}>
        <Empty>{WHY_MISSING[gap]}</Empty>
      </Card>
    );
  }
  const columns = columnsOf(table, metrics, focus);
  const { chart } = table;
  const Picture = chart ? undefined : pictureOf(table, metrics);
  const isExplained = ({ name, instance }: Metric) =>
    name === view.get("explain") && instance === view.number("instance");
  return (
    <Card
      number={table.id}
      title={table.title}
      svg={(chart ?? Picture) !== undefined}
      csv={() => csvOf(columns, metrics)}
    >
      {chart && <MemoryChart layout={chart} metrics={metrics} focus={focus} />}
      {Picture && <Picture metrics={metrics} focus={focus} per={table.per ?? ""} />}
      <Table
        columns={columns}
        rows={metrics}
        limit={table.per ? 4 : undefined}
        isCurrent={isExplained}
      />
    </Card>
  );
}

export function Block({ block, focus }: { block: number; focus: Focus }) {
  const view = useView();
  const holder = useRef<HTMLDivElement>(null);
  const tables = useTables(block, focus, holder);
  // A metric that was clicked is in view already, and names its kernel. One that was searched for is not.
  const sought = view.get("of") === undefined && !tables.pending ? view.get("explain") : undefined;
  useEffect(() => {
    if (sought)
      document.querySelector("main tr[aria-current]")?.scrollIntoView({ block: "center" });
  }, [sought]);
  return (
    <Loaded data={tables}>
      {(loaded) => (
        <div class="stack" ref={holder}>
          {loaded.map(({ table, isStale }) => (
            <div key={table.id} class="stack" data-table={table.id} aria-busy={isStale}>
              <TableCard table={table} focus={focus} />
            </div>
          ))}
          <Legend>
            ≈ marks an estimate, and (N%) the share of the time that it describes. Click any number
            for its meaning, formula and inputs.
          </Legend>
        </div>
      )}
    </Loaded>
  );
}
