import { createContext } from "preact";
import { useContext } from "preact/hooks";

import type {
  Comparison,
  Dispatches,
  Inputs,
  MetricKey,
  MetricTable,
  Normalization,
  Outline,
  Overview,
  Roofline,
  Summary,
  Visit,
} from "../model";
import type { Side } from "../view";
import type { Code } from "../views/code/model";
import type {
  EventDetails,
  Timeline,
  TimelineWindow,
  WindowRequest,
} from "../views/timeline/model";

export interface WorkloadEntry {
  id: string;
  /** Seconds since 1970. An offline file has none. */
  saved_at?: number;
}

export type WorkloadSummary = Summary | { error: string };

/** A kernel's id, or undefined for all the selected kernels together. */
export type Focus = number | undefined;

/**
 * Where the documents come from: the file that the page is in, or a server. A document's
 * first subject is the focus. What cannot be had is rejected with an Error that says why.
 */
export interface Source {
  /** Stand for parameters that the address lacks. */
  defaults: Partial<Record<string, string>>;
  workloads: () => Promise<WorkloadEntry[]>;
  outline: (workload: string, gpus: string[]) => Promise<Outline>;
  /** With a focus, that kernel has its limit and findings even if it is not among the top ones. */
  overview: (side: Side, focus?: Focus) => Promise<Overview>;
  dispatches: (side: Side, offset: number, count: number) => Promise<Dispatches>;
  metrics: (
    side: Side,
    focus: Focus,
    block: number,
    normalization: Normalization,
  ) => Promise<MetricTable[]>;
  inputs: (
    side: Side,
    focus: Focus,
    metric: MetricKey,
    normalization: Normalization,
  ) => Promise<Inputs>;
  roofline: (side: Side, focus: Focus, baseline?: Side) => Promise<Roofline | null>;
  comparison: (
    baseline: Side,
    current: Side,
    blocks: number[],
    normalization: Normalization,
  ) => Promise<Comparison>;
  code: (side: Side, kernel: number) => Promise<Code>;
  timeline: (workload: string) => Promise<Timeline>;
  window: (workload: string, request: WindowRequest) => Promise<TimelineWindow>;
  event: (
    workload: string,
    track: number,
    row: number,
    time: number,
  ) => Promise<EventDetails | null>;
  /** Only a server has these, and only a server evaluates filters. */
  server?: {
    /** Like `metrics`, for some tables of a block. */
    tables: (
      side: Side,
      focus: Focus,
      ids: string[],
      normalization: Normalization,
    ) => Promise<MetricTable[]>;
    summary: (workload: string) => Promise<WorkloadSummary>;
    history: (workload: string, kernel: number, match: string) => Promise<Visit[]>;
  };
}

export const SourceContext = createContext<Source | undefined>(undefined);

export function useSource(): Source {
  const source = useContext(SourceContext);
  if (!source) throw new Error("the page has no source");
  return source;
}
