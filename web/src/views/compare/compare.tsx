import { Loaded, useData } from "../../data/loading";
import {
  NO_OUTLINE,
  ROOFLINE_BLOCK,
  SPEED_OF_LIGHT_BLOCK,
  blocksOf,
  useOutline,
} from "../../data/outline";
import { type WorkloadEntry, useSource } from "../../data/source";
import { count, fixed, words } from "../../format";
import type { Comparison, Pair } from "../../model";
import { Card } from "../../parts/card";
import { Checklist, Field, Menu, NormalizationSwitch, Select } from "../../parts/controls";
import { Defined } from "../../parts/figures";
import { Filters } from "../../parts/filters";
import { workloadChoices } from "../../parts/header";
import { timeColumn } from "../../parts/kernels";
import { Empty, Notes } from "../../parts/remarks";
import { type Column, Table, csvOf } from "../../parts/table";
import { LEAVE_TAB, LEAVE_WORKLOAD, go, useView, withoutFilters } from "../../view";
import { RooflineCard } from "../kernel/roofline";
import { Changes } from "./changes";

function Pairs({ pairs, chosen }: { pairs: Pair[]; chosen?: Pair }) {
  const view = useView();
  const columns: Column<Pair>[] = [
    { heading: "Baseline kernel", kind: "csv", value: ({ baseline }) => baseline.name },
    {
      heading: "Kernel",
      kind: "name",
      value: ({ current }) => current.name,
      draw: ({ baseline, current }) => (
        <a
          class="kernel"
          href={view.href({ ...LEAVE_TAB, focus: current.id })}
          title={current.name.slice(0, 1000)}
        >
          {baseline.label !== current.label && `${baseline.label} → `}
          {current.label}
        </a>
      ),
    },
    timeColumn("Baseline", "median", ({ baseline }) => baseline.median_ns),
    timeColumn("Current", "median", ({ current }) => current.median_ns),
    {
      heading: "Speed-up",
      kind: "number",
      value: ({ speedup }) => speedup.value,
      draw: ({ speedup: { value, low, high } }) =>
        value !== null && (
          <Defined term="speedup">
            {fixed(value, 2)}×{" "}
            {low !== null && high !== null && (
              <span class="aside">
                ({fixed(low, 2)}–{fixed(high, 2)})
              </span>
            )}
          </Defined>
        ),
    },
    {
      heading: "Verdict",
      value: ({ verdict }) => verdict,
      draw: ({ verdict, verdict_text }) => <span class={`badge ${verdict}`}>{verdict_text}</span>,
    },
    { heading: "Paired by", kind: "aside", value: ({ paired_by }) => words(paired_by) },
  ];
  return (
    <Card title="Paired kernels" csv={() => csvOf(columns, pairs)}>
      <Table columns={columns} rows={pairs} limit={6} isCurrent={(pair) => pair === chosen} />
      <p class="hint">
        Times are medians. A verdict is unknown where there are too few launches, or too uneven
        ones.
      </p>
    </Card>
  );
}

function Outcome({ comparison, panels }: { comparison: Comparison; panels: number[] }) {
  const view = useView();
  const { pairs, notable } = comparison;
  const blocks = blocksOf(useOutline());
  const pairOf = (kernel?: number) => pairs.find(({ current }) => current.id === kernel);
  const pair =
    view.get("focus") === "all"
      ? undefined
      : (pairOf(view.number("focus")) ?? pairOf(notable[0]?.kernel) ?? pairs[0]);
  const subjects = pairs.map(({ current }) => ({
    value: String(current.id),
    label: current.label,
  }));
  return (
    <>
      <div class={`headline outcome ${comparison.verdict}`}>
        <h1>{comparison.text}</h1>
        {comparison.account.length > 0 && (
          <ul class="account">
            {comparison.account.map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
        )}
        {notable.slice(0, 4).map(({ kernel, label, text }) => (
          <p key={kernel}>
            <b class="kernel">{label}</b> {text}
          </p>
        ))}
        <p class="hint">
          Baseline: {comparison.baseline}
          <br />
          Current: {comparison.current}
        </p>
      </div>
      <Pairs pairs={pairs} chosen={pair} />
      <Notes notes={comparison.notes} />
      <Changes
        changes={(pair ?? comparison).changes.filter(({ block }) => panels.includes(block))}
        pair={pair}
      >
        <Field label="Kernel">
          <Select
            label="Kernel"
            choices={[...subjects, { value: "all", label: "All selected kernels together" }]}
            chosen={pair ? String(pair.current.id) : "all"}
            onChange={(focus) => go({ ...LEAVE_TAB, focus })}
          />
        </Field>
        <Menu
          title={
            (panels.length === 1 && blocks.find(({ id }) => id === panels[0])?.title) ||
            count(panels.length, "panel")
          }
        >
          <button class="quiet" onClick={() => go({ panel: blocks.map(({ id }) => id) })}>
            Choose every panel
          </button>
          <Checklist
            label="Panels"
            choices={blocks.map(({ id, title }) => ({ value: String(id), label: title }))}
            chosen={panels.map(String)}
            onChange={(panel) => go({ panel })}
          />
        </Menu>
        <NormalizationSwitch />
      </Changes>
      {panels.includes(ROOFLINE_BLOCK) && (
        <RooflineCard focus={pair?.current.id} baseline={view.side("baseline")} />
      )}
    </>
  );
}

function Compared() {
  const view = useView();
  const blocks = blocksOf(useOutline()).map(({ id }) => id);
  const asked = view
    .all("panel")
    .map(Number)
    .filter((id) => blocks.includes(id));
  const panels =
    asked.length > 0
      ? asked
      : blocks.includes(SPEED_OF_LIGHT_BLOCK)
        ? [SPEED_OF_LIGHT_BLOCK]
        : blocks;
  const comparison = useData(
    useSource().comparison,
    view.side("baseline"),
    view.side(),
    panels,
    view.normalization,
  );
  return (
    <Loaded data={comparison}>{(loaded) => <Outcome comparison={loaded} panels={panels} />}</Loaded>
  );
}

function BaselineFilters() {
  const { workload, filters } = useView().side("baseline");
  const outline = useData(useSource().outline, workload, filters.gpu ?? []);
  return <Filters role="baseline" outline={outline.value ?? NO_OUTLINE} />;
}

function Sides({ workloads }: { workloads: WorkloadEntry[] }) {
  const view = useView();
  const baseline = view.get("baseline");
  return (
    <div class="sides">
      <b>Baseline</b>
      <Select
        label="Baseline workload"
        choices={[{ value: "", label: "Choose…" }, ...workloadChoices(workloads)]}
        chosen={baseline ?? ""}
        onChange={(chosen) => go({ ...LEAVE_TAB, ...withoutFilters("baseline"), baseline: chosen })}
      />
      {baseline === undefined ? <span /> : <BaselineFilters key={baseline} />}
      <b>Current</b>
      <Select
        label="Current workload"
        choices={workloadChoices(workloads)}
        chosen={view.side().workload}
        onChange={(workload) => go({ ...LEAVE_WORKLOAD, workload })}
      />
      <Filters outline={useOutline()} />
    </div>
  );
}

export function CompareView({ workloads }: { workloads: WorkloadEntry[] }) {
  const { server } = useSource();
  const outline = useOutline();
  const advice = server
    ? "Choose a baseline. It may be this same workload, with other kernels or dispatches."
    : "This file holds one workload. To compare two, give ridge analyze a -p for each.";
  return (
    <>
      {server && <Sides workloads={workloads} />}
      {useView().get("baseline") === undefined ? <Empty>{advice}</Empty> : <Compared />}
      {!server && <Filters outline={outline} />}
    </>
  );
}
