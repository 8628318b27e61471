import type { Overview } from "../model";
import { useView } from "../view";
import { type Loading, useData } from "./loading";
import { type Focus, useSource } from "./source";

/**
 * The kernel that a parameter names ("all" for the whole selection), or else the top one. It is
 * null while that is not yet known.
 */
export function useFocus(parameter = "focus"): {
  focus: Focus | null;
  overview: Loading<Overview>;
} {
  const view = useView();
  const overview = useData(useSource().overview, view.side());
  if (view.get(parameter) === "all") return { focus: undefined, overview };
  const top = overview.pending ? undefined : overview.value?.kernels[0]?.id;
  return { focus: view.number(parameter) ?? top ?? null, overview };
}
