import { Loaded, useData } from "../../data/loading";
import { useOutline } from "../../data/outline";
import { useSource } from "../../data/source";
import { count, duration, fixed, marked, remarked } from "../../format";
import type { Kernel, Overview } from "../../model";
import { Card } from "../../parts/card";
import { Legend } from "../../parts/figures";
import { Filters } from "../../parts/filters";
import { Findings, promisesGain, whyNoFindings } from "../../parts/findings";
import {
  KernelLink,
  LAUNCHES,
  MEDIAN,
  SHARE,
  TOTAL,
  limitColumns,
  timeColumn,
} from "../../parts/kernels";
import { Empty, Notes } from "../../parts/remarks";
import { type Column, Table, csvOf } from "../../parts/table";
import { useView } from "../../view";
import { DispatchList, TopDispatches } from "./dispatches";
import { Histogram } from "./histogram";
import { WallTime } from "./wall_time";

function Headline({ overview }: { overview: Overview }) {
  const {
    name,
    device,
    kernels,
    count: selected,
    recorded,
    total_ns,
    estimate,
    verdict,
    findings,
  } = overview;
  const best = findings?.find(promisesGain);
  const kernel = kernels.find(({ id }) => id === best?.kernel);
  const facts = [
    device,
    count(kernels.length, "kernel"),
    (selected < recorded ? `${fixed(selected, 0)} of ` : "") + count(recorded, "launch"),
    total_ns === null ? "times unknown" : `${marked(duration(total_ns), estimate)} of kernel time`,
  ];
  return (
    <div class="headline">
      <h1>{name}</h1>
      {kernels.length > 0 && <p class="aside">{facts.join(" · ")}</p>}
      <p class="aside">{overview.wall_time?.headline}</p>
      <p class="verdict">
        {kernels[0] ? <KernelLink kernel={kernels[0]} /> : "The program launched no kernel."}{" "}
        {remarked(verdict)}{" "}
        {best && (
          <>
            The most to gain is in{" "}
            {!kernel ? (
              "the program as a whole"
            ) : kernel === kernels[0] ? (
              "this kernel"
            ) : (
              <KernelLink kernel={kernel} />
            )}
            : <b>{best.gain}</b>.
          </>
        )}
      </p>
    </div>
  );
}

export function TopKernels({ kernels }: { kernels: Kernel[] }) {
  const limits = limitColumns(kernels, ({ id }) => id);
  const columns: Column<Kernel>[] = [
    { heading: "#", kind: "aside", value: ({ row }) => row },
    {
      heading: "Kernel",
      kind: "name",
      value: ({ name }) => name,
      draw: (kernel) => <KernelLink kernel={kernel} />,
    },
    SHARE,
    TOTAL,
    LAUNCHES,
    {
      ...timeColumn(
        "Mean",
        "mean",
        ({ mean_ns }) => mean_ns,
        ({ estimate }) => estimate,
      ),
      kind: limits.length > 0 ? "csv" : "number",
    },
    MEDIAN,
    ...limits,
  ];
  const top = kernels.filter(({ bottleneck }) => bottleneck).length;
  return (
    <Card title="Top kernels" csv={() => csvOf(columns, kernels)}>
      <Table columns={columns} rows={kernels} limit={top} />
      {limits.length > 0 && (
        <Legend>
          Compute and Memory show the busiest unit against its peak. Click any number for its
          meaning.
        </Legend>
      )}
    </Card>
  );
}

function Ranks({ overview: { ranks, rank_text } }: { overview: Overview }) {
  if (!ranks) return null;
  const columns: Column<(typeof ranks.times)[number]>[] = [
    { heading: "Rank", value: ({ rank }) => rank },
    { heading: "Launches", kind: "number", value: (rank) => rank.count },
    timeColumn(
      "Total",
      "total",
      ({ total_ns }) => total_ns,
      ({ estimate }) => estimate,
    ),
  ];
  return (
    <Card title="Slowest ranks" csv={() => csvOf(columns, ranks.times)}>
      <p class="hint">{remarked(rank_text)}.</p>
      <Table columns={columns} rows={ranks.times} limit={8} />
    </Card>
  );
}

function SystemInfo({ properties }: { properties: Overview["system_info"] }) {
  return (
    <Card
      title="System info"
      csv={() => [["Property", "Value"], ...properties.map(({ name, value }) => [name, value])]}
    >
      {properties.length === 0 && <Empty>The recording does not describe its machine.</Empty>}
      <dl class="properties">
        {properties.map(({ name, value }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

function Sections({ overview }: { overview: Overview }) {
  const { kernels, findings } = overview;
  return (
    <>
      <Headline overview={overview} />
      <WallTime overview={overview} part="first" />
      {kernels.length > 0 && <TopKernels kernels={kernels} />}
      {overview.estimate_legend && <p class="hint">{remarked(overview.estimate_legend)}</p>}
      <Notes notes={overview.notes} />
      <Card title="Findings">
        {findings?.length ? (
          <Findings findings={findings} kernels={kernels} />
        ) : (
          <Empty>{whyNoFindings(findings, overview.has_counters)}</Empty>
        )}
      </Card>
      <WallTime overview={overview} part="rest" />
      <Ranks overview={overview} />
      {kernels.length > 0 && (
        <>
          <div class="columns">
            <Histogram bins={overview.histogram} />
            <TopDispatches overview={overview} />
          </div>
          <DispatchList overview={overview} />
        </>
      )}
      <SystemInfo properties={overview.system_info} />
    </>
  );
}

export function OverviewView() {
  const { overview, server } = useSource();
  const data = useData(overview, useView().side());
  const filters = <Filters outline={useOutline()} />;
  return (
    <>
      {server && filters}
      <Loaded data={data}>{(loaded) => <Sections overview={loaded} />}</Loaded>
      {!server && filters}
    </>
  );
}
