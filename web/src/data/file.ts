// The source that reads what src/view/page/offline_report.cpp put into the page.
import type {
  Comparison,
  Dispatches,
  Inputs,
  MetricTable,
  Normalization,
  OfKernel,
  Outline,
  Overview,
  Roofline,
} from "../model";
import type { Code } from "../views/code/model";
import { type Snapshot, eventAt } from "../views/timeline/model";
import type { Focus, Source } from "./source";

interface StoredWorkload {
  outline: Outline;
  overview: Overview;
  /** The first rows only. */
  dispatches: Dispatches;
  /** All tables per kernel; for the other normalisations, those that differ. */
  metrics: Record<Normalization, MetricTable[]>;
  inputs: Inputs;
  roofline: Roofline | null;
  /** With the first workload. */
  comparison?: Record<Normalization, Comparison>;
  code: (OfKernel & Code)[];
  timeline: Snapshot;
}

interface StoredReport {
  normalization: Normalization;
  workloads: StoredWorkload[];
}

async function inflate(base64: string): Promise<StoredReport> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(stream).json()) as StoredReport;
}

function only<T extends OfKernel>(subjects: T[], focus: Focus): T {
  const subject = subjects.find(({ kernel }) => kernel === focus);
  if (subject) return subject;
  throw new Error(
    "this file holds the top kernels only; --max-stat-num keeps more, and ridge serve has all",
  );
}

export async function openFile(base64: string): Promise<Source> {
  const { normalization, workloads } = await inflate(base64);
  const names = workloads.map(({ overview }) => overview.name);

  function read<T>(name: string, take: (workload: StoredWorkload) => T): Promise<T> {
    const workload = workloads[names.indexOf(name)];
    if (!workload) return Promise.reject(new Error(`this file has no workload called ${name}`));
    return Promise.resolve(workload).then(take);
  }

  return {
    defaults: {
      normalization,
      workload: names[1] ?? names[0],
      ...(names.length > 1 && { baseline: names[0], tab: "compare" }),
    },
    workloads: () => Promise.resolve(names.map((id) => ({ id }))),
    outline: (workload) => read(workload, ({ outline }) => outline),
    overview: (side) => read(side.workload, ({ overview }) => overview),
    dispatches: (side, offset, count) =>
      read(side.workload, ({ dispatches: { total, rows } }) => ({
        total,
        rows: rows.slice(offset, offset + count),
      })),
    metrics: (side, focus, block, wanted) =>
      read(side.workload, ({ metrics }) =>
        metrics.per_kernel
          .filter((table) => table.block === block)
          .map((table) => metrics[wanted].find(({ id }) => id === table.id) ?? table)
          .map((table) => ({ ...table, subjects: [only(table.subjects, focus)] })),
      ),
    inputs: (side, focus, { name, instance }, wanted) =>
      read(side.workload, ({ inputs }) => {
        const own = inputs.metrics.filter(
          (each) => each.name === name && each.instance === instance,
        );
        return {
          names: inputs.names,
          metrics: own.length > 1 ? own.filter((each) => each.normalization === wanted) : own,
          subjects: [only(inputs.subjects, focus)],
        };
      }),
    roofline: (side) => read(side.workload, ({ roofline }) => roofline),
    comparison: (_baseline, current, _blocks, wanted) =>
      read(current.workload, ({ comparison }) => {
        if (comparison) return comparison[wanted];
        throw new Error("this is the baseline; choose another workload as the current one");
      }),
    code: (side, kernel) => read(side.workload, ({ code }) => only(code, kernel)),
    timeline: (workload) =>
      read(workload, ({ timeline }) => ({ ...timeline.overview, coarse: !timeline.exact })),
    window: (workload) => read(workload, ({ timeline }) => timeline.window),
    event: (workload, track, row, time) =>
      read(workload, ({ timeline }) => eventAt(timeline.window, track, row, time)),
  };
}
