// The page asks for the listing of every function, which `ridge isa` may leave out.
import type * as declared from "../../model";
import type { Instruction, Listing, PlainTable } from "../../model";

export type { Instruction };

export type CodeFinding = declared.CodeFinding & { instructions: number[]; loads: number[] };

export interface CodeFunction extends declared.CodeFunction {
  findings: CodeFinding[];
  listing: Listing;
}

export interface Code {
  isa: Omit<declared.CodeDocument, "kernels" | "functions"> &
    Record<"kernels" | "functions", CodeFunction[]>;
  /** PC samples of a kernel whose code is not at hand. */
  sample_tables: PlainTable[];
}

/** The instructions to look at, the likeliest first. */
export const suspectsOf = ({ loads, instructions }: CodeFinding) => [...loads, ...instructions];

/** Names a source line in the address: "FILE:LINE". */
export const placeOf = ({ file, line }: Pick<Instruction, "file" | "line">) =>
  file === undefined ? undefined : `${file}:${line ?? 0}`;
