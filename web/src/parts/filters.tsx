import { useSource } from "../data/source";
import { count } from "../format";
import type { Outline } from "../model";
import { type Filter, type Role, go, parameterOf, useView, without, withoutFilters } from "../view";
import { Checklist, Menu, Switches, TextField, toggled } from "./controls";

const MOST_LISTED = 300;

const FURTHER: [Filter, string, string][] = [
  ["exclude_kernel", "Kernels to leave out", "part of a name, or regex"],
  ["launches", "Launches of each kernel", "10-20"],
  ["dispatch", "Dispatch ids", "7,30-39"],
  ["range", "Inside the range", "NVTX or ROCTX name"],
  ["rank", "Ranks", "0,1"],
  ["stream", "Streams", "7"],
  ["from", "From the time", "2.5s"],
  ["to", "To the time", "40ms"],
];

/** The filters of one side. A file says instead that they need a server. */
export function Filters({ role = "current", outline }: { role?: Role; outline: Outline }) {
  const view = useView();
  if (!useSource().server) {
    return (
      <p class="hint">
        This file holds each top kernel in each normalisation. Filters by GPU, kernel, dispatch,
        launch, range, rank, stream or time need the server: <code>ridge analyze --gui</code>.
      </p>
    );
  }

  const { filters } = view.side(role);
  const set = (name: Filter, values: string[]) =>
    go({
      [parameterOf(role, name)]: values,
      ...without(name.includes("kernel") ? ["page", "focus"] : ["page"]),
    });
  const text = (name: Filter, label: string, example: string) => {
    const isPattern = name.endsWith("kernel") || name === "dispatch_regex";
    const value = filters[name]?.join(isPattern ? "|" : ",") ?? "";
    return (
      <TextField
        key={name}
        {...{ label, value, example }}
        onChange={(typed) => set(name, [typed])}
      />
    );
  };
  const kernels = filters.kernel_id ?? [];
  const further = FURTHER.filter(([name]) => filters[name]).length;
  return (
    <div class="controls" role="group" aria-label={`Filters of the ${role} workload`}>
      <span class="hint">Filter</span>
      <Menu title={kernels.length > 0 ? count(kernels.length, "kernel") : "Every kernel"}>
        <Checklist
          label="Kernels"
          choices={outline.kernels
            .slice(0, MOST_LISTED)
            .map(({ id, label }) => ({ value: String(id), label }))}
          chosen={kernels}
          onChange={(chosen) => set("kernel_id", chosen)}
        />
        {outline.kernels.length > MOST_LISTED && <p class="hint">Find the others by name.</p>}
      </Menu>
      {text("kernel", "Kernel name", "text or regex")}
      {text("dispatch_regex", "Dispatch regex", "1[7-9]|2\\d")}
      {(outline.gpus.length > 1 || filters.gpu) && (
        <Switches
          label="GPUs"
          choices={outline.gpus.map((gpu) => ({ value: String(gpu), label: gpu }))}
          chosen={filters.gpu ?? []}
          onPress={(gpu) => set("gpu", toggled(filters.gpu ?? [], gpu))}
        />
      )}
      <Menu title={further > 0 ? `More (${further} set)` : "More"}>
        {FURTHER.map((field) => text(...field))}
        <TextField
          label="Top kernels"
          value={view.get("top") ?? ""}
          example="10"
          onChange={(top) => go({ top })}
        />
      </Menu>
      {Object.keys(filters).length > 0 && (
        <button class="quiet" onClick={() => go({ ...withoutFilters(role), page: undefined })}>
          Clear filters
        </button>
      )}
    </div>
  );
}
