// What `ridge isa` writes as JSON, as far as the page draws it; docs/isa.md describes it.
import type { PlainTable, Unknown } from "../../model";

export interface Instruction {
  text: string;
  label?: string;
  offset?: number;
  /** Into the listing's files. */
  file?: number;
  line?: number;
  loop_depth: number;
  live_vgpr: number;
  samples?: number;
  /** The samples that it answers for, with the stalls that its loads cause elsewhere. */
  cost?: number;
  states?: Record<string, number>;
}

export interface CodeFinding {
  rule: string;
  message: string;
  file: string | null;
  line: Unknown;
  samples?: number;
  instructions: number[];
  /** For a wait, the loads that it waits for. */
  loads: number[];
}

/** The instructions to look at, the likeliest first. */
export const suspectsOf = ({ loads, instructions }: CodeFinding) => [...loads, ...instructions];

export interface SourceFile {
  path: string;
  lines?: { line: number; text: string }[];
}

export interface CodeFunction {
  name: string;
  arch: string | null;
  instructions: number;
  samples?: number;
  resources: Record<"vgpr" | "agpr" | "sgpr" | "lds_bytes" | "scratch_bytes", Unknown>;
  occupancy?: { waves: number; max_waves: number; limiter: string };
  findings: CodeFinding[];
  listing: { files: SourceFile[]; instructions: Instruction[] };
}

export interface Code {
  isa: {
    kernels: CodeFunction[];
    functions: CodeFunction[];
    notes: { message: string }[];
    advice: Partial<Record<string, string>>;
  };
  /** PC samples of a kernel whose code is not at hand. */
  sample_tables: PlainTable[];
}

/** Names a source line in the address: "FILE:LINE". */
export const placeOf = ({ file, line }: Pick<Instruction, "file" | "line">) =>
  file === undefined ? undefined : `${file}:${line ?? 0}`;
