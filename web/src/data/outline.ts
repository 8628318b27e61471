import { createContext } from "preact";
import { useContext } from "preact/hooks";

import type { Outline } from "../model";

export const SPEED_OF_LIGHT_BLOCK = 2;
export const ROOFLINE_BLOCK = 4;

export const NO_OUTLINE: Outline = {
  gpus: [],
  ranks: [],
  ranges: [],
  kernels: [],
  blocks: [],
  tables: [],
  definitions: {},
  divisors: {},
};

/** Of the current workload. */
export const OutlineContext = createContext(NO_OUTLINE);
export const useOutline = () => useContext(OutlineContext);

/** The blocks that have tables, and whether the recording has anything for each. */
export function blocksOf({ blocks, tables }: Outline) {
  return blocks.flatMap((block) => {
    const own = tables.filter((table) => table.block === block.id);
    return own.length > 0 ? { ...block, collected: own.some((table) => table.collected) } : [];
  });
}
