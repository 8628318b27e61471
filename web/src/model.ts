// The documents that src/page writes. An unknown number is null.

export type Unknown<T = number> = T | null;

export const NORMALIZATIONS = ["per_kernel", "per_wave", "per_cycle", "per_second"] as const;
export type Normalization = (typeof NORMALIZATIONS)[number];

export type Missing =
  "not_on_this_chip" | "not_collected" | "suspect" | "no_duration" | "no_activity";

export type Statistic =
  "avg" | "min" | "max" | "q1" | "median" | "q3" | "stddev" | "peak" | "percent_of_peak";

export interface Estimate {
  samples: number;
  spread: Unknown;
  /** The share of the launches that it describes, and of their time. */
  coverage: number;
  time_coverage: number;
}

/** A number for each statistic of its table, or the reason why there are none. */
export type Cell = Missing | Unknown[] | { numbers: Unknown[]; estimate: Estimate };

/** Names one figure: a metric, perhaps of one channel, shader engine or CU. */
export interface MetricKey {
  name: string;
  instance?: number;
}

export interface OutlineTable {
  id: string;
  block: number;
  title: string;
  collected: boolean;
  rows: (MetricKey & { id: string; label: string })[];
}

export interface Definition {
  label: string;
  doc: string;
  normalized: boolean;
  formulas: { name: string; text: string }[];
}

export interface Outline {
  gpus: number[];
  ranks: number[];
  ranges: string[];
  kernels: { id: number; label: string }[];
  blocks: { id: number; title: string }[];
  tables: OutlineTable[];
  definitions: Partial<Record<string, Definition>>;
  divisors: Partial<Record<Normalization, string>>;
}

export interface Load {
  percent_of_peak?: number;
  unit?: string;
  metric?: string;
  missing?: Missing;
  estimate?: Estimate;
}

export interface Bottleneck {
  limit: "compute" | "memory" | "latency" | "unknown";
  saturated: boolean;
  compute: Load;
  memory: Load;
}

export interface Subject {
  count: number;
  total_ns: Unknown;
  mean_ns: Unknown;
  median_ns: Unknown;
  min_ns: Unknown;
  max_ns: Unknown;
  percent: Unknown;
  /** Of the times, if some launches have none of their own. */
  estimate?: Estimate;
  percent_estimate?: Estimate;
  /** Only the top kernels have one. */
  bottleneck?: Bottleneck;
}

export interface NamedKernel extends Subject {
  id: number;
  name: string;
  label: string;
}

export interface Kernel extends NamedKernel {
  row: number;
  classes: (Subject & { first_dispatch: number })[];
}

export interface Finding {
  /** Absent if the finding is about the whole program. */
  kernel?: number;
  rule: string;
  limiter: string;
  problem: string;
  advice: string;
  assumption: string;
  /** "file:line", the likeliest first. */
  sources: string[];
  gain: string;
  promises_gain: boolean;
  evidence: { name: string; label: string; text: string }[];
}

export interface Dispatch {
  id: number;
  kernel: number;
  gpu: number;
  rank: number;
  grid: Unknown;
  workgroup: Unknown;
  duration_ns: Unknown;
  estimated?: true;
}

export interface Dispatches {
  total: number;
  rows: Dispatch[];
}

export interface Bin {
  from_ns: number;
  to_ns: number;
  count: number;
  total_ns: number;
}

/** A table of the text report. */
export interface PlainTable {
  title: string;
  headings: string[];
  rows: Unknown<string | number | { at_least: number }>[][];
}

export interface Overview extends Subject {
  name: string;
  device: string;
  recorded: number;
  has_counters: boolean;
  /** To follow the name of the top kernel. */
  verdict: string;
  wall_time?: { headline: string; tables: PlainTable[] };
  kernels: Kernel[];
  findings?: Finding[];
  top_dispatches: Dispatches;
  histogram: Bin[];
  ranks?: { times: { rank: number; count: number; total_ns: number; estimate?: Estimate }[] };
  rank_text: string;
  estimate_legend: string;
  system_info: { name: string; value: string }[];
  notes: string[];
}

export interface MetricRow extends MetricKey {
  id: string;
  label: string;
  unit: string;
}

/** In the columns and lines of a terminal. */
export interface ChartLabel {
  row: number;
  text: string;
  x: number;
  y: number;
  width: number;
}

export interface ChartArrow {
  x: number;
  y: number;
  width: number;
  labels: ChartLabel[];
}

export interface ChartBox extends ChartArrow {
  title: string;
  height: number;
}

export interface MemoryLayout {
  width: number;
  height: number;
  boxes: ChartBox[];
  arrows: ChartArrow[];
}

/** The part of a document that is about one kernel or, without one, the whole selection. */
export interface OfKernel {
  kernel?: number;
}

export interface MetricTable {
  id: string;
  block: number;
  title: string;
  chart?: MemoryLayout;
  /** "Channel", in a table with rows for each. */
  per?: string;
  statistics: Statistic[];
  rows: MetricRow[];
  subjects: (OfKernel & { cells: Cell[] })[];
}

export interface Input {
  mean: Cell;
  /** Absent for a fact of the GPU. */
  measured?: number;
  origin: string;
}

export interface Inputs {
  metrics: (MetricKey & { normalization: Normalization; inputs: number[] })[];
  names: string[];
  subjects: (OfKernel & { count: number; inputs: Input[] })[];
}

export interface Ceiling {
  name: string;
  label: string;
  /** Absent for a memory level. */
  data_type?: string;
  value: number;
  unit: string;
  measured: boolean;
}

export interface RooflinePlace {
  rate: Unknown;
  /** For each level. */
  intensities: Unknown[];
  estimate?: Estimate;
}

export interface RooflinePoint extends RooflinePlace {
  kernel: number;
  dispatch?: number;
  data_type: string;
  time_percent: Unknown;
  is_main: boolean;
  compute_ceiling: string;
  bound_by: string;
  percent_of_roof: Unknown;
  bypassed: boolean[];
  before?: RooflinePlace;
}

export interface Roofline {
  levels: { name: string; label: string }[];
  ceilings: Ceiling[];
  points: RooflinePoint[];
  unplaced: { kernel: number; reason: string }[];
}

export interface Change extends MetricKey {
  block: number;
  table: string;
  id: string;
  label: string;
  unit: string;
  baseline: Unknown | Missing;
  current: Unknown | Missing;
  baseline_estimate?: Estimate;
  current_estimate?: Estimate;
  absolute: Unknown;
  percent: Unknown;
}

export type Verdict = "faster" | "slower" | "same" | "unknown";

export interface Pair {
  baseline: NamedKernel;
  current: NamedKernel;
  paired_by: string;
  verdict: Verdict;
  verdict_text: string;
  speedup: { value: Unknown; low: Unknown; high: Unknown };
  changes: Change[];
}

export interface Comparison {
  verdict: Verdict;
  text: string;
  /** The lines that account for the difference. */
  account: string[];
  baseline: string;
  current: string;
  notable: { kernel: number; label: string; text: string }[];
  pairs: Pair[];
  changes: Change[];
  notes: string[];
}

export interface WorkloadEntry {
  id: string;
  /** Seconds since 1970. An offline file has none. */
  saved_at?: number;
}

export type WorkloadSummary =
  (Subject & { device: string; kernel_count: number; top_kernel?: string }) | { error: string };

export interface Visit {
  workload: string;
  saved_at: number;
  device?: string;
  kernel?: Subject & { id: number; name: string; paired_by: string };
  error?: string;
}
