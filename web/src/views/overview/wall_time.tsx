import type { Overview } from "../../model";
import { PlainTableCard } from "../../parts/plain_table";

/** Where the wall time of a trace went. The first table says the most, and stands by itself. */
export function WallTime({
  overview: { wall_time },
  part,
}: {
  overview: Overview;
  part: "first" | "rest";
}) {
  const tables =
    (part === "first" ? wall_time?.tables.slice(0, 1) : wall_time?.tables.slice(1)) ?? [];
  return tables.map((table) => <PlainTableCard key={table.title} table={table} />);
}
