import { useSource } from "../data/source";
import { marked, percent } from "../format";
import type { Overview } from "../model";
import { LEAVE_TAB, go, useView } from "../view";
import { Field, Select } from "./controls";

const MOST_LISTED = 500;

/** Chooses the focus. A file offers the kernels that it has the metrics of. */
export function KernelChoice({ overview, withAll }: { overview?: Overview; withAll?: boolean }) {
  const { server } = useSource();
  const kernels = overview?.kernels ?? [];
  const chosen = useView().get("focus") ?? String(kernels[0]?.id);
  const choices = kernels
    .filter(
      ({ id, bottleneck }, index) =>
        String(id) === chosen || (server ? index < MOST_LISTED : bottleneck),
    )
    .map((kernel) => ({
      value: String(kernel.id),
      label: `#${kernel.row} ${kernel.label}${kernel.percent === null ? "" : ` (${marked(percent(kernel.percent), kernel.percent_estimate)})`}`,
    }));
  if (withAll && (kernels.length > 1 || chosen === "all")) {
    choices.push({ value: "all", label: "All selected kernels together" });
  }
  return (
    <Field label="Kernel">
      <Select
        label="Kernel"
        choices={choices}
        chosen={chosen}
        onChange={(focus) => go({ ...LEAVE_TAB, focus })}
      />
    </Field>
  );
}
