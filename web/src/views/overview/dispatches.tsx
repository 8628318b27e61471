import { Loaded, useData } from "../../data/loading";
import { useSource } from "../../data/source";
import { fixed } from "../../format";
import type { Dispatch, Overview } from "../../model";
import { Card } from "../../parts/card";
import { Estimated, Time } from "../../parts/figures";
import { KernelLink } from "../../parts/kernels";
import { Empty } from "../../parts/remarks";
import { type Column, Table, csvOf } from "../../parts/table";
import { amend, useView } from "../../view";

const PAGE = 15;
const MOST_SAVED = 1_000_000;

/** Where it is `narrow`, some columns are in the CSV file only. */
function dispatchColumns({ kernels, ranks }: Overview, narrow: boolean): Column<Dispatch>[] {
  const byId = new Map(kernels.map((kernel) => [kernel.id, kernel]));
  const size = (heading: string, value: (row: Dispatch) => number | null): Column<Dispatch> => ({
    heading,
    kind: narrow ? "csv" : "number",
    value,
    draw: (row) => [value(row)].map((number) => (number === null ? "" : fixed(number, 0))),
  });
  return [
    { heading: "Dispatch", kind: "aside", value: ({ id }) => id },
    {
      heading: "Kernel",
      kind: "name",
      value: ({ kernel }) => byId.get(kernel)?.name,
      draw: ({ kernel }) =>
        [byId.get(kernel)].map((known) => known && <KernelLink kernel={known} />),
    },
    size("GPU", ({ gpu_id }) => gpu_id),
    ...(ranks ? [size("Rank", ({ rank }) => rank)] : []),
    size("Grid", ({ grid }) => grid),
    size("Workgroup", ({ workgroup }) => workgroup),
    {
      heading: "Duration",
      unit: "ns",
      kind: "number",
      value: ({ duration_ns }) => duration_ns,
      draw: ({ duration_ns, duration_is_estimate }) => (
        <>
          {duration_is_estimate && <Estimated />}
          <Time term="duration" nanoseconds={duration_ns} />
        </>
      ),
    },
    {
      heading: "Remark",
      kind: "csv",
      value: (row) => (row.duration_is_estimate ? "estimate" : undefined),
    },
  ];
}

export function TopDispatches({ overview }: { overview: Overview }) {
  const columns = dispatchColumns(overview, true);
  const { rows } = overview.top_dispatches;
  return (
    <Card title="Top dispatches" csv={() => csvOf(columns, rows)}>
      <Table columns={columns} rows={rows} limit={10} />
    </Card>
  );
}

export function DispatchList({ overview }: { overview: Overview }) {
  const source = useSource();
  const view = useView();
  const total = overview.count;
  const pages = Math.ceil(total / PAGE);
  const page = Math.max(1, Math.min(Math.floor(view.number("page") ?? 1), pages));
  const list = useData(source.dispatches, view.side(), (page - 1) * PAGE, PAGE);
  const columns = dispatchColumns(overview, false);
  const turn = (label: string, text: string, to: number) => (
    <button
      class="quiet"
      aria-label={label}
      disabled={to === page || to < 1 || to > pages}
      onClick={() => amend({ page: to })}
    >
      {text}
    </button>
  );
  const pager = (
    <span class="pager">
      {turn("First page", "«", 1)}
      {turn("Previous page", "‹", page - 1)}
      {fixed((page - 1) * PAGE + 1, 0)}–{fixed(Math.min(page * PAGE, total), 0)} of{" "}
      {fixed(total, 0)}
      {turn("Next page", "›", page + 1)}
      {turn("Last page", "»", pages)}
    </span>
  );
  const csv = async () => {
    const { rows } = await source.dispatches(view.side(), 0, MOST_SAVED);
    const cut = [
      `Only the first ${rows.length} of ${total}; ridge export --format dispatches writes all.`,
    ];
    return [...csvOf(columns, rows), ...(rows.length < total ? [cut] : [])];
  };
  return (
    <Card title="Dispatches" tools={pager} csv={csv}>
      <Loaded data={list}>
        {({ rows }) =>
          rows.length > 0 ? (
            <Table columns={columns} rows={rows} />
          ) : (
            <Empty>This file holds the first dispatches only. The server lists them all.</Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
