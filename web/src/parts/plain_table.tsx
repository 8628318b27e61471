import { duration, figure } from "../format";
import type { PlainTable } from "../model";
import { Card } from "./card";
import { Meter } from "./figures";
import { type Column, Table, csvOf } from "./table";

type Row = PlainTable["rows"][number];

const MILLISECONDS = " (ms)";

/** Where the text report draws a bar, under no heading, it is of the nearest number before it. */
function barColumn(rows: Row[]): Column<Row> {
  const lengthOf = (row: Row) => row.findLast((cell) => typeof cell === "number") ?? 0;
  const whole = rows.reduce((sum, row) => sum + lengthOf(row), 0);
  return {
    heading: "",
    kind: "long-picture",
    value: () => undefined,
    draw: (row) => <Meter percent={(100 * lengthOf(row)) / whole} plain />,
  };
}

export function PlainTableCard({ table: { title, headings, rows } }: { table: PlainTable }) {
  const columns = headings.map((heading, index): Column<Row> => {
    if (heading === "") return barColumn(rows);
    const valueOf = ({ [index]: cell }: Row) => (cell instanceof Object ? cell.at_least : cell);
    const cells = rows.map((row) => valueOf(row) ?? "").filter((cell) => cell !== "");
    const isFigure = (cell: string | number) => typeof cell === "number" || /^[\d.]+%$/.test(cell);
    const isTime = heading.endsWith(MILLISECONDS);
    const text = (number: number) => (isTime ? duration(1e6 * number) : figure(number));
    return {
      heading: heading.replace(MILLISECONDS, ""),
      unit: isTime ? "ms" : undefined,
      kind: cells.every(isFigure) ? "number" : "wraps",
      value: valueOf,
      draw: ({ [index]: cell }) =>
        cell instanceof Object
          ? `>${text(cell.at_least)}`
          : typeof cell === "number"
            ? text(cell)
            : cell,
    };
  });
  return (
    <Card title={title} csv={() => csvOf(columns, rows)}>
      <Table columns={columns} rows={rows} limit={10} />
    </Card>
  );
}
