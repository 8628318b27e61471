// A kernel at a glance: its times, what limits it and what to do about that.
import type { ComponentChildren } from "preact";

import { commonGap, metricsOf } from "../../data/cells";
import { Loaded, type Loading, useData } from "../../data/loading";
import { SPEED_OF_LIGHT_BLOCK, useOutline } from "../../data/outline";
import { type Focus, useSource } from "../../data/source";
import { WHY_MISSING, count, fixed, percent } from "../../format";
import type { Kernel, Overview, Subject } from "../../model";
import { Card } from "../../parts/card";
import { Defined, Legend, Limit, LoadFigure, Marked, Time } from "../../parts/figures";
import { Findings, whyNoFindings } from "../../parts/findings";
import { LAUNCHES, MEDIAN, SHARE, TOTAL, limitColumns, medianEstimate } from "../../parts/kernels";
import { Empty } from "../../parts/remarks";
import { type Column, Table, csvOf } from "../../parts/table";
import { useView } from "../../view";
import { LoadBars } from "./bars";

function Tile({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function Tiles({ subject, focus }: { subject: Subject; focus: Focus }) {
  const { bottleneck } = subject;
  return (
    <dl class="tiles">
      <Tile label="Median">
        <Time term="median" nanoseconds={subject.median_ns} estimate={medianEstimate(subject)} />
      </Tile>
      <Tile label="Launches">
        <Defined term="launches">{fixed(subject.count, 0)}</Defined>
      </Tile>
      <Tile label="Share of time">
        <Defined term="share">
          <Marked estimate={subject.percent_estimate}>{percent(subject.percent)}</Marked>
        </Defined>
      </Tile>
      {bottleneck && (
        <>
          <Tile label="Compute">
            <LoadFigure load={bottleneck.compute} focus={focus} />
          </Tile>
          <Tile label="Memory">
            <LoadFigure load={bottleneck.memory} focus={focus} />
          </Tile>
          <Tile label="Limit">
            <Limit bottleneck={bottleneck} />
          </Tile>
        </>
      )}
    </dl>
  );
}

function SpeedOfLight({ focus }: { focus: Focus }) {
  const tables = useData(
    useSource().metrics,
    useView().side(),
    focus,
    SPEED_OF_LIGHT_BLOCK,
    "per_kernel",
  );
  return (
    <Loaded data={tables}>
      {(loaded) => {
        const metrics = loaded.flatMap(metricsOf);
        const hasLoads = metrics.some(({ numbers }) => numbers.percent_of_peak);
        return (
          <Card title="Speed-of-Light" svg={hasLoads}>
            {hasLoads ? (
              <>
                <LoadBars metrics={metrics} focus={focus} />
                <Legend>The figures that are closest to their peak; block 2 has them all.</Legend>
              </>
            ) : (
              <Empty>{WHY_MISSING[commonGap(metrics) ?? "not_collected"]}</Empty>
            )}
          </Card>
        );
      }}
    </Loaded>
  );
}

function Classes({ kernel: { id, classes } }: { kernel: Kernel }) {
  if (classes.length === 0) return null;
  const columns: Column<Kernel["classes"][number]>[] = [
    { heading: "Like dispatch", value: ({ first_dispatch }) => first_dispatch },
    SHARE,
    TOTAL,
    LAUNCHES,
    MEDIAN,
    ...limitColumns(classes, () => id),
  ];
  return (
    <Card title="Classes of like launches" csv={() => csvOf(columns, classes)}>
      <Table columns={columns} rows={classes} limit={8} />
    </Card>
  );
}

function Verdict({ overview, focus }: { overview: Overview; focus: Focus }) {
  const kernel = overview.kernels.find(({ id }) => id === focus);
  if (focus !== undefined && !kernel)
    return <Empty>The filters leave no launch of this kernel.</Empty>;
  const findings = overview.findings?.filter(
    (finding) => focus === undefined || finding.kernel === focus,
  );
  return (
    <>
      <div class="headline">
        <h1>
          {kernel?.label ?? `All ${count(overview.kernels.length, "selected kernel")} together`}
        </h1>
        {kernel && kernel.name !== kernel.label && (
          <p class="signature" tabIndex={0}>
            {kernel.name}
          </p>
        )}
      </div>
      <Tiles subject={kernel ?? overview} focus={focus} />
      {(kernel ?? overview).bottleneck && (
        <Card title="Findings">
          {findings?.length ? (
            <Findings findings={findings} kernels={kernel ? [] : overview.kernels} />
          ) : (
            <Empty>{whyNoFindings(findings, overview.has_counters)}</Empty>
          )}
        </Card>
      )}
      {kernel && <Classes kernel={kernel} />}
    </>
  );
}

/** A kernel outside the top ones is worked out by itself, so its shares of all time mean nothing. */
function MinorVerdict({ listed }: { listed: Kernel }) {
  const own = useData(useSource().overview, useView().side(), listed.id);
  const withoutShares = (overview: Overview): Overview => ({
    ...overview,
    kernels: overview.kernels.map((kernel) => ({
      ...kernel,
      percent: listed.percent,
      percent_estimate: listed.percent_estimate,
      classes: [],
    })),
    findings: overview.findings?.map((finding) => ({
      ...finding,
      gain: finding.gain.replace(/,.*/, ""),
    })),
  });
  return (
    <Loaded data={own}>
      {(overview) => <Verdict overview={withoutShares(overview)} focus={listed.id} />}
    </Loaded>
  );
}

export function Summary({ focus, selection }: { focus: Focus; selection: Loading<Overview> }) {
  const hasBlock = useOutline().tables.some(({ block }) => block === SPEED_OF_LIGHT_BLOCK);
  const listed = selection.value?.kernels.find(({ id }) => id === focus);
  return (
    <>
      <Loaded data={selection}>
        {(overview) =>
          listed && !listed.bottleneck ? (
            <MinorVerdict key={focus} listed={listed} />
          ) : (
            <Verdict overview={overview} focus={focus} />
          )
        }
      </Loaded>
      {hasBlock && <SpeedOfLight focus={focus} />}
    </>
  );
}
