import type { ComponentChildren } from "preact";

import { compact, figure, fixed, signed, words } from "../../format";
import type { Change, Pair } from "../../model";
import { Card } from "../../parts/card";
import { Explained, Gap, Marked } from "../../parts/figures";
import { Empty } from "../../parts/remarks";
import { type Column, Table, csvOf } from "../../parts/table";
import type { Role } from "../../view";

function sideColumn(heading: string, role: Role, pair?: Pair): Column<Change> {
  const estimate = (change: Change) => change[`${role}_estimate`];
  return {
    heading,
    kind: "number",
    estimate,
    value: ({ [role]: value }) => (typeof value === "string" ? words(value) : value),
    draw: (change) => {
      const value = change[role];
      return (
        <Explained metric={change} focus={pair?.[role].id} role={role}>
          {typeof value === "number" ? (
            <Marked estimate={estimate(change)}>{figure(value)}</Marked>
          ) : (
            value && <Gap reason={value} />
          )}
        </Explained>
      );
    },
  };
}

/** A bar from the middle, as long as the factor's logarithm. More is neither good nor bad. */
function Swing({ percent }: { percent: number }) {
  const factor = Math.max(0, 1 + percent / 100);
  const length = 25 * Math.min(Math.abs(Math.log10(factor)), 2);
  return (
    <span class="load">
      <span>{factor >= 10 ? `${compact(factor)}×` : signed(`${fixed(percent, 1)}%`, percent)}</span>
      <span class="swing">
        <span style={{ left: `${percent < 0 ? 50 - length : 50}%`, width: `${length}%` }} />
      </span>
    </span>
  );
}

/** `changes` come largest first. The children are the controls that choose them. */
export function Changes({
  changes,
  pair,
  children,
}: {
  changes: Change[];
  pair?: Pair;
  children: ComponentChildren;
}) {
  // A metric may be in several panels.
  const seen = new Set<string>();
  const rows = changes.filter(
    ({ name, instance }) => seen.size < seen.add(`${name} ${instance ?? ""}`).size,
  );
  const spansTables = rows.some(({ table }) => table !== rows[0]?.table);
  const columns: Column<Change>[] = [
    { heading: "Id", kind: "aside", value: ({ id }) => id },
    { heading: "Name", kind: "csv", value: ({ name }) => name },
    {
      heading: "Metric",
      kind: "name",
      value: ({ label }) => label,
      draw: ({ label, table }) => (
        <>
          {label} {spansTables && <span class="gap">· {table}</span>}
        </>
      ),
    },
    sideColumn("Baseline", "baseline", pair),
    sideColumn("Current", "current", pair),
    {
      heading: "Difference",
      kind: "number",
      value: ({ absolute }) => absolute,
      draw: ({ absolute }) => absolute !== null && signed(figure(absolute), absolute),
    },
    { heading: "Unit", kind: "aside", value: ({ unit }) => unit },
    {
      heading: "Change",
      unit: "%",
      kind: "number",
      value: ({ percent }) => percent,
      draw: ({ percent, absolute }) =>
        percent !== null ? (
          <Swing percent={percent} />
        ) : (
          Boolean(absolute) && <span class="aside">from 0</span>
        ),
    },
  ];
  return (
    <Card title="Largest changes" csv={() => csvOf(columns, rows)}>
      <div class="controls">{children}</div>
      {rows.length > 0 ? (
        <Table columns={columns} rows={rows} limit={25} />
      ) : (
        <Empty>
          Neither side recorded the counters of these panels, or their GPUs have no such metric in
          common.
        </Empty>
      )}
    </Card>
  );
}
