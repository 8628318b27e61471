// The documents that the page reads, as src/view/page/shapes.hpp declares them.
// Do not edit. To write it anew: RIDGE_WRITE_MODEL=1 build/tests/page_test

export interface Bin {
  /** Included. */
  from_ns: number;
  /** Not included. */
  to_ns: number;
  /** The launches. */
  count: number;
  /** Their GPU time. */
  total_ns: number;
}

export interface Bottleneck {
  /** What limits it. */
  limit: Limit;
  /** Whether that unit is near its peak. */
  saturated: boolean;
  /** The busiest compute unit. */
  compute: Load;
  /** The busiest memory level. */
  memory: Load;
}

export interface Ceiling {
  /** A memory level, or a unit and data type. */
  name: string;
  /** Absent for a memory level. */
  data_type?: string;
  /** The peak rate. */
  value: number;
  /** Of the value. */
  unit: string;
  /** measured or data_sheet. */
  source: string;
  label: string;
}

export interface Change extends MetricKey {
  /** The position in the chip's tables. */
  id: string;
  /** Of its values. */
  unit: string;
  label: string;
  block: number;
  table: string;
  baseline: Missing | Unknown;
  baseline_estimate?: Estimate;
  current: Missing | Unknown;
  current_estimate?: Estimate;
  absolute: Unknown;
  percent: Unknown;
}

export interface ChartArrow {
  path: ChartPoint[];
  labels: ChartLabel[];
}

export interface ChartBox extends ChartPoint {
  width: number;
  height: number;
  title: string;
  labels: ChartLabel[];
}

export interface ChartLabel extends ChartPoint {
  width: number;
  text: string;
  row: number;
}

export interface ChartPoint {
  x: number;
  y: number;
}

export interface CodeDocument {
  /** The layout's version. */
  schema: number;
  /** In the order of the input. */
  kernels: CodeFunction[];
  /** Those that kernels call. */
  functions: CodeFunction[];
  /** What could not be told. */
  notes: Note[];
  /** What to try, for each rule. */
  advice: Partial<Record<string, string>>;
  /** The old code of a comparison. */
  baseline?: {
    /** In the order of the input. */
    kernels: CodeFunction[];
    /** Those that kernels call. */
    functions: CodeFunction[];
    /** What could not be told. */
    notes: Note[];
  };
  /** The pairs. */
  comparisons?: {
    /** The old name. */
    baseline: string;
    /** The new name. */
    current: string;
    /** Of the new code. */
    arch: string;
    /** The rule that paired them. */
    paired_by: PairedBy;
    /** In resources, occupancy and counts. */
    changes: {
      /** The figure or rule. */
      name: string;
      /** Before. */
      baseline: Unknown;
      /** After. */
      current: Unknown;
    }[];
    /** In the instructions that each rule objects to. */
    findings: {
      /** The figure or rule. */
      name: string;
      /** Before. */
      baseline: Unknown;
      /** After. */
      current: Unknown;
    }[];
    /** Those that changed. */
    loops: {
      /** Into the old loops. */
      baseline: Unknown;
      /** Into the new loops. */
      current: Unknown;
      /** In its size and mix. */
      changes: {
        /** The figure or rule. */
        name: string;
        /** Before. */
        baseline: Unknown;
        /** After. */
        current: Unknown;
      }[];
    }[];
  }[];
  /** Unpaired names. */
  only_in_baseline?: string[];
  /** Unpaired names. */
  only_in_current?: string[];
}

export interface CodeFinding {
  /** The rule that found it. */
  rule: string;
  /** The source file's name. */
  file: null | string;
  /** From 1. */
  line: Unknown;
  /** Its instructions. */
  count: number;
  /** 0 outside loops. */
  loop_depth: number;
  /** What is wrong. */
  message: string;
  /** An estimate of what a wave loses each time that it passes. */
  cycles: number;
  /** Those that it answers for. */
  samples?: number;
  /** Of the source file. */
  path?: string;
  /** The callers, innermost first. */
  inlined_at?: {
    /** The source file's name. */
    file: null | string;
    /** From 1. */
    line: Unknown;
  }[];
  /** Where the input is a file of text. */
  assembly_line?: number;
  /** Into the listing. */
  instructions?: number[];
  /** For a wait, the loads that it waits for. */
  loads?: number[];
}

export interface CodeFunction {
  /** Demangled. */
  name: string;
  /** As in the code. */
  symbol: string;
  /** If the input says. */
  arch: null | string;
  /** Its share of GPU time. */
  time_percent?: Unknown;
  /** If that is one. */
  time_percent_estimate?: Estimate;
  /** How many. */
  instructions: number;
  /** Of those. */
  instructions_without_line: number;
  /** Its PC samples. */
  samples?: number;
  /** What it needs of the GPU. */
  resources: {
    vgpr: Unknown;
    agpr: Unknown;
    sgpr: Unknown;
    lds_bytes: Unknown;
    scratch_bytes: Unknown;
    total_vgpr: Unknown;
    vgpr_spills: Unknown;
    sgpr_spills: Unknown;
    workgroup_size: Unknown;
  };
  /** Where the chip is known. */
  occupancy?: {
    /** For each SIMD. */
    waves: number;
    /** The most that the chip holds. */
    max_waves: number;
    /** What keeps it lower. */
    limiter: string;
    /** What it takes to hold more waves: all of the savings together. */
    next?: {
      waves: number;
      fewer_vgprs: number;
      fewer_sgprs: number;
      fewer_lds_bytes: number;
    };
  };
  /** Spills, full waits and matrix instructions. */
  counts: Partial<Record<string, number>>;
  /** Its instructions by kind. */
  mix: Partial<Record<string, number>>;
  /** The worst first. */
  findings: CodeFinding[];
  /** In the order of the code. */
  loops: {
    /** The source file's name. */
    file: null | string;
    /** From 1. */
    line: Unknown;
    /** From 1. */
    depth: number;
    /** The loop around it. */
    parent: Unknown;
    /** Its first instruction. */
    first: number;
    /** Its last instruction. */
    last: number;
    /** With the loops inside it, once. */
    instructions: number;
    /** Those by kind. */
    mix: Partial<Record<string, number>>;
  }[];
  /** Where most registers are live. */
  pressure: {
    /** The most. */
    live_vgpr: number;
    /** Highest first. */
    lines: {
      /** The source file's name. */
      file: null | string;
      /** From 1. */
      line: Unknown;
      /** The most. */
      live_vgpr?: number;
    }[];
  };
  /** The full waits on memory, scratch or LDS. */
  waits: {
    /** The one that waits. */
    instruction: number;
    /** The source file's name. */
    file: null | string;
    /** From 1. */
    line: Unknown;
    /** Of the loads. */
    kind: string;
    /** Of the loop that holds it and its loads. */
    loop_depth: number;
    /** Oldest first. */
    loads: number[];
    /** Where the last of them is. */
    last_load: {
      /** The source file's name. */
      file: null | string;
      /** From 1. */
      line: Unknown;
    };
    /** The work since that load. */
    instructions_between: number;
    /** The same in cycles. */
    cycles_between: number;
  }[];
  /** By file and line. */
  lines: {
    /** The source file's name. */
    file: null | string;
    /** From 1. */
    line: Unknown;
    /** Its own. */
    instructions: number;
    /** With those of calls that are inlined here. */
    with_inlined: number;
    /** The most. */
    live_vgpr?: number;
    /** Taken here. */
    samples?: number;
    /** The samples that it answers for. */
    cost?: number;
    /** Those by state. */
    states?: Partial<Record<string, number>>;
  }[];
  /** With --listing. */
  listing?: Listing;
}

export interface Comparison {
  verdict: Verdict;
  text: string;
  /** The lines that account for the difference. */
  account: string[];
  baseline: string;
  current: string;
  notable: {
    kernel: number;
    label: string;
    text: string;
  }[];
  pairs: Pair[];
  changes: Change[];
  notes: string[];
}

export interface Definition {
  label: string;
  doc: string;
  normalized: boolean;
  formulas: {
    name: string;
    text: string;
  }[];
}

export interface Dispatch {
  /** The launch's number, which -d takes. */
  id: number;
  /** The GPU that ran it. */
  gpu_id: number;
  /** The rank that launched it. */
  rank: number;
  /** Its GPU time. */
  duration_ns: Unknown;
  /** Counting disturbed it, so it has the time of its class. */
  duration_is_estimate?: boolean;
  kernel: number;
  grid: Unknown;
  workgroup: Unknown;
}

export interface Dispatches {
  total: number;
  rows: Dispatch[];
}

export type Doubt = "" | "estimated" | "unfinished" | "disturbed";

export interface Estimate {
  /** `timer` if any input is a share of the timer's samples, and otherwise `rotation`. */
  method: string;
  /** present if the timer could not tell much of it from other work's. */
  shared?: boolean;
  /** present if it takes counts from similar launches, scaled by the timer's samples. */
  scaled?: boolean;
  /** the launches that measured its least-sampled input. */
  samples: number;
  /** the relative change from moving each counter by its standard deviation. */
  spread: Unknown;
  /** the share of the launches that it describes. */
  coverage: number;
  /** the share of the time that it describes. */
  time_coverage: number;
}

export interface EstimatedNumbers {
  numbers: Unknown[];
  estimate: Estimate;
}

export interface EventDetails extends NamedSlice {
  arguments: Partial<Record<string, number | Unknown | string>>;
  links: Link[];
}

export interface Finding {
  kernel?: number;
  /** The rule that found it. */
  rule: string;
  /** The limit that it was found under. */
  limiter: string;
  /** What to try. */
  advice: string;
  /** The kernel's expected speed-up: */
  speedup: {
    /** at least. */
    low: Unknown;
    /** at most. */
    high: Unknown;
  };
  /** What the speed-up rests on. */
  assumption: string;
  /** Only for an estimate: */
  estimate?: Estimate;
  problem: string;
  /** As file:line, with no folder, the likeliest first. */
  sources: string[];
  gain: string;
  evidence: {
    name: string;
    label: string;
    /** The value, with its unit and the mark of an estimate. */
    text: string;
  }[];
}

export interface Input {
  mean: Missing | Unknown[] | EstimatedNumbers;
  /** Absent for a fact of the GPU. */
  measured?: number;
  origin: string;
}

export interface Inputs {
  metrics: (MetricKey & {
    normalization: Normalization;
    /** Places in the names, and in each subject's inputs. */
    inputs: number[];
  })[];
  names: string[];
  subjects: (OfKernel & {
    count: number;
    inputs: Input[];
  })[];
}

export interface Instruction {
  /** Without comments. */
  text: string;
  /** Only disassembly has one. */
  offset?: number;
  /** The one before it. */
  label?: string;
  /** Into the listing's files. */
  file?: number;
  /** From 1. */
  line?: number;
  /** As in the mix. */
  kind: string;
  /** The registers that are live here. */
  live_vgpr: number;
  /** 0 outside loops. */
  loop_depth: number;
  /** Taken here. */
  samples?: number;
  /** The stalls that its loads cause elsewhere. */
  blamed?: number;
  /** The samples that it answers for. */
  cost?: number;
  /** Those taken here, by state. */
  states?: Partial<Record<string, number>>;
  /** The loads that it stalls for. */
  waits_for?: number[];
}

export interface Kernel extends NamedKernel {
  /** The kernel's number, which -k takes. */
  row: number;
  classes: (Subject & {
    /** The id of its first launch. */
    first_dispatch: number;
  })[];
}

export type Limit = "compute" | "memory" | "latency" | "shared" | "unknown";

export interface Link extends NamedSlice {
  track: number;
  row: number;
}

export interface Listing {
  /** The source files that it comes from. */
  files: SourceFile[];
  /** In order. */
  instructions: Instruction[];
}

export interface Load {
  /** How close it is to its peak. */
  percent_of_peak?: number;
  /** Its name. */
  unit?: string;
  /** The metric that says so. */
  metric?: string;
  /** Why a unit has no value; the load is then a lower bound. */
  missing?: Missing;
  /** Only for an estimate: */
  estimate?: Estimate;
}

export interface MemoryLayout {
  width: number;
  height: number;
  boxes: ChartBox[];
  arrows: ChartArrow[];
}

export interface MetricKey {
  name: string;
  /** A channel, shader engine or CU. */
  instance?: number;
}

export interface MetricRow extends MetricKey {
  /** The position in the chip's tables. */
  id: string;
  /** Of its values. */
  unit: string;
  label: string;
}

export interface MetricTable {
  id: string;
  block: number;
  title: string;
  /** In the columns and lines of a terminal. */
  chart?: MemoryLayout;
  /** Channel, in a table with rows for each. */
  per?: string;
  /** Those that each cell has a number for. */
  statistics: Statistic[];
  rows: MetricRow[];
  subjects: (OfKernel & {
    cells: (Missing | Unknown[] | EstimatedNumbers)[];
  })[];
}

export type Missing = "not_on_this_chip" | "not_collected" | "suspect" | "no_duration" | "no_activity";

export interface NamedKernel extends Subject {
  id: number;
  /** The kernel's whole name, demangled. */
  name: string;
  /** Its name in tables, unique in the workload. */
  label: string;
}

export interface NamedSlice {
  name: string;
  kind: string;
  start_ns: number;
  duration_ns: number;
  /** Why its length is no measurement. */
  doubt?: Doubt;
}

export type Normalization = "per_kernel" | "per_wave" | "per_cycle" | "per_second";

export interface Note {
  /** A stable name, in snake case. */
  code: string;
  /** What the reader must know. */
  message: string;
}

export interface OfKernel {
  /** Absent for the whole selection. */
  kernel?: number;
}

export interface Outline {
  gpus: number[];
  ranks: number[];
  ranges: string[];
  kernels: {
    id: number;
    /** Its name in tables, unique in the workload. */
    label: string;
  }[];
  blocks: {
    id: number;
    title: string;
  }[];
  tables: OutlineTable[];
  /** By the metric's name. */
  definitions: Partial<Record<string, Definition>>;
  /** The formula of each normalisation. */
  divisors: Partial<Record<string, string>>;
}

export interface OutlineTable {
  id: string;
  block: number;
  title: string;
  /** Whether the recording has any of its metrics. */
  collected: boolean;
  rows: (MetricKey & {
    /** The position in the chip's tables. */
    id: string;
    /** The name in tables. */
    label: string;
  })[];
}

export interface Overview extends Subject {
  name: string;
  device: string;
  /** The launches before any filter. */
  recorded: number;
  has_counters: boolean;
  /** To follow the name of the top kernel. */
  verdict: string;
  kernels: Kernel[];
  /** One with no kernel is about the whole program. */
  findings?: Finding[];
  top_dispatches: Dispatches;
  /** The launches by their duration. */
  histogram: Bin[];
  /** If some of its times are estimates. */
  histogram_estimate?: Estimate;
  /** With several ranks, how evenly they share the time. */
  ranks?: {
    /** How many there are. */
    count: number;
    /** Its rank. */
    slowest: number;
    /** The mean of their GPU times. */
    mean_ns: Unknown;
    /** The slowest over the mean. */
    imbalance_percent: Unknown;
    /** Slowest first. */
    times: {
      /** Its number in the job. */
      rank: number;
      /** Its selected launches. */
      count: number;
      /** Their GPU time. */
      total_ns: number;
      /** If some have no time of their own. */
      estimate?: Estimate;
    }[];
  };
  estimate_legend: string;
  rank_text: string;
  wall_time?: {
    headline: string;
    tables: PlainTable[];
  };
  system_info: {
    name: string;
    value: string;
  }[];
  notes: string[];
}

export interface Pair {
  baseline: NamedKernel;
  current: NamedKernel;
  paired_by: PairedBy;
  /** faster, slower, same or unknown. */
  verdict: Verdict;
  /** The baseline's time over this one's: */
  speedup: {
    /** the best guess. */
    value: Unknown;
    /** the low end of its 95% interval. */
    low: Unknown;
    /** the high end of its 95% interval. */
    high: Unknown;
  };
  verdict_text: string;
  changes: Change[];
}

export type PairedBy = "name" | "short_name" | "dominant" | "selection";

export interface PlainTable {
  title: string;
  headings: string[];
  rows: ((null | string | Unknown | {
    at_least: number;
  })[])[];
}

export interface Roofline {
  levels: {
    /** A memory level, or a unit and data type. */
    name: string;
    label: string;
  }[];
  ceilings: Ceiling[];
  points: RooflinePoint[];
  unplaced: {
    kernel: number;
    reason: string;
  }[];
}

export interface RooflinePlace {
  /** In GOP/s. */
  rate: Unknown;
  /** Operations per byte, at each level. */
  intensities: Unknown[];
  /** Only for an estimate: */
  estimate?: Estimate;
}

export interface RooflinePoint extends RooflinePlace {
  kernel: number;
  /** The launch, where there is a point for each. */
  dispatch?: number;
  /** There is a point for each type that the kernel uses. */
  data_type: string;
  /** The ceiling that it is closest to. */
  bound_by?: string;
  /** How close. */
  percent_of_roof: Unknown;
  /** Its kernel's share of the time. */
  time_percent: Unknown;
  /** Whether it is a main type of its kernel. */
  is_main: boolean;
  compute_ceiling: string;
  /** For each level. */
  bypassed: boolean[];
  /** In the baseline. */
  before?: RooflinePlace;
}

export interface Samples {
  time: number[];
  min: Unknown[];
  max: Unknown[];
  last: Unknown[];
}

export interface Slices {
  /** In order. The slices do not overlap. */
  start: number[];
  duration: number[];
  /** A place in the names, kinds and doubts. */
  name: number[];
  /** The events that it stands for. */
  count: number[];
  busy: number[];
}

export interface Snapshot {
  overview: Tracks;
  window: TimelineWindow;
  exact: boolean;
}

export interface SourceFile {
  /** Or only its name, in a report for sharing. */
  path: string;
  /** Those that are used, and their neighbours. */
  lines?: {
    /** From 1. */
    line: number;
    /** As in the file. */
    text: string;
  }[];
}

export type Statistic = "avg" | "min" | "max" | "q1" | "median" | "q3" | "stddev" | "peak" | "percent_of_peak";

export interface Subject {
  /** The selected launches. */
  count: number;
  /** Their GPU time. */
  total_ns: Unknown;
  /** The mean time of a launch. */
  mean_ns: Unknown;
  /** The median time of a launch. */
  median_ns: Unknown;
  /** The shortest launch. */
  min_ns: Unknown;
  /** The longest launch. */
  max_ns: Unknown;
  /** Why there are no times. */
  missing?: Missing;
  /** Only for an estimate: */
  estimate?: Estimate;
  /** The share of the selection's GPU time. */
  percent: Unknown;
  /** If its own time or the selection's is an estimate. */
  percent_estimate?: Estimate;
  /** Only for the top kernels: */
  bottleneck?: Bottleneck;
}

export interface Summary extends Subject {
  device: string;
  kernel_count: number;
  top_kernel?: string;
}

export interface TimelineWindow {
  start_ns: number;
  end_ns: number;
  resolution_ns: number;
  tracks: {
    id: number;
    rows?: Slices[];
    counter?: Samples;
  }[];
  names: string[];
  kinds: string[];
  /** Absent if every length was measured. */
  doubts?: Doubt[];
}

export interface Track {
  id: number;
  group: string;
  name: string;
  /** gpu, thread or counter. */
  kind: string;
  rows: number;
  events: number;
  unit: string;
}

export interface Tracks {
  duration_ns: number;
  events: number;
  live: boolean;
  revision: number;
  notes: string[];
  tracks: Track[];
}

export type Unknown = number | null;

export type Verdict = "faster" | "slower" | "same" | "unknown";

export interface Visit {
  workload: string;
  saved_at: number;
  device?: string;
  kernel?: NamedKernel & {
    paired_by: PairedBy;
  };
  error?: string;
}
