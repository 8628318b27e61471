import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const ROW_HEIGHT = 20;
const ROWS_IN_VIEW = 28;

interface PaneProps<Row> {
  label: string;
  headings: ComponentChildren;
  rows: readonly Row[];
  draw: (row: Row, index: number) => ComponentChildren;
  /** The index of a row to bring into view. */
  target: number;
  /** For the arrow keys: the reader wants the next row up (-1) or down (1). */
  onStep: (step: number) => void;
}

/** A list of any length, of which only the rows in view exist. */
export function Pane<Row>({ label, headings, rows, draw, target, onStep }: PaneProps<Row>) {
  const scroller = useRef<HTMLDivElement>(null);
  const [first, setFirst] = useState(0);
  useLayoutEffect(() => {
    const element = scroller.current;
    const offset = target - (element?.scrollTop ?? 0) / ROW_HEIGHT;
    if (!element || target < 0 || (offset >= 0 && offset < ROWS_IN_VIEW - 2)) return;
    element.scrollTop = (target - ROWS_IN_VIEW / 3) * ROW_HEIGHT;
    setFirst(Math.floor(element.scrollTop / ROW_HEIGHT));
  }, [target]);
  const start = Math.max(0, first - ROWS_IN_VIEW);
  return (
    <div class="pane">
      <div class="row headings">{headings}</div>
      <div
        ref={scroller}
        role="listbox"
        aria-label={label}
        tabIndex={0}
        style={{ height: ROWS_IN_VIEW * ROW_HEIGHT, lineHeight: `${ROW_HEIGHT}px` }}
        onScroll={({ currentTarget }) => setFirst(Math.floor(currentTarget.scrollTop / ROW_HEIGHT))}
        onKeyDown={(event) => {
          const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
          if (!step) return;
          event.preventDefault();
          onStep(step);
        }}
      >
        <div style={{ height: rows.length * ROW_HEIGHT, paddingTop: start * ROW_HEIGHT }}>
          {rows
            .slice(start, first + 2 * ROWS_IN_VIEW)
            .map((row, index) => draw(row, start + index))}
        </div>
      </div>
    </div>
  );
}
