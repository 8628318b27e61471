import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import type { CsvValue } from "../download";
import { fixed, share } from "../format";
import type { Estimate } from "../model";

export interface Column<Row> {
  heading: string;
  /** What the CSV file holds, unrounded, and what is shown if there is no `draw`. */
  value: (row: Row) => CsvValue;
  draw?: (row: Row) => ComponentChildren;
  /** The unit of `value`, for the CSV file's heading. */
  unit?: string;
  /** Set where `value` is no measurement, for the CSV file to say so. */
  estimate?: (row: Row) => Estimate | undefined;
  /** Text is the default. A "csv" column is not shown, and a "picture" not saved. */
  kind?: "number" | "name" | "aside" | "wraps" | "picture" | "long-picture" | "csv";
}

export function csvOf<Row>(columns: Column<Row>[], rows: readonly Row[]): CsvValue[][] {
  const saved = columns.filter(({ kind }) => !kind?.endsWith("picture"));
  const estimatesIn = (row: Row) =>
    saved
      .flatMap(({ heading, estimate }) => {
        const own = estimate?.(row);
        return own ? `${heading} (${share(own.time_coverage)})` : [];
      })
      .join(", ");
  const remarks: Column<Row>[] = rows.some(estimatesIn)
    ? [{ heading: "Estimated", value: estimatesIn }]
    : [];
  const all = [...saved, ...remarks];
  return [
    all.map(({ heading, unit }) => (unit ? `${heading} (${unit})` : heading)),
    ...rows.map((row) => all.map(({ value }) => value(row))),
  ];
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rows: readonly Row[];
  /** Further rows wait behind a button. */
  limit?: number;
  isCurrent?: (row: Row) => boolean;
}

const MORE_ROWS = 500;

export function Table<Row>({ columns, rows, limit = MORE_ROWS, isCurrent }: TableProps<Row>) {
  const [extra, setExtra] = useState(0);
  const shown = columns.filter(({ kind }) => kind !== "csv");
  const hidden = rows.length - limit - extra;
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            {shown.map(({ heading, kind }, i) => (
              <th key={i} class={kind} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit + extra).map((row, index) => (
            <tr key={index} aria-current={isCurrent?.(row) ? true : undefined}>
              {shown.map(({ kind, draw, value }, i) => (
                <td key={i} class={kind}>
                  {(draw ?? value)(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {hidden > 0 && (
        <button class="more" onClick={() => setExtra(extra + MORE_ROWS)}>
          Show {hidden > MORE_ROWS && `${MORE_ROWS} of `}
          {fixed(hidden, 0)} more
        </button>
      )}
    </div>
  );
}
