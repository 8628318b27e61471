import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

import { type CsvValue, saveCsv, saveSvg, standalone } from "../download";

interface CardProps {
  title: string;
  /** Shown before the title: a table's id. */
  number?: string;
  /** Shown beside the title. */
  tools?: ComponentChildren;
  csv?: () => CsvValue[][] | Promise<CsvValue[][]>;
  /** Makes the picture to save; true takes the card's chart. */
  svg?: boolean | (() => SVGSVGElement);
  children: ComponentChildren;
}

export function Card({ title, number, tools, csv, svg, children }: CardProps) {
  const section = useRef<HTMLElement>(null);
  const saveChart = () => {
    const chart = section.current?.querySelector<SVGSVGElement>(".chart > svg");
    if (typeof svg === "function") saveSvg(title, svg());
    else if (chart) saveSvg(title, standalone(chart));
  };
  const saveTable = async () => {
    if (csv) saveCsv(title, await csv());
  };
  return (
    <section class="card" aria-label={title} ref={section}>
      <header>
        <h2>
          {number && <span class="id">{number}</span>}
          {title}
        </h2>
        {tools}
        {svg && (
          <button class="quiet" title="Save the chart as SVG" onClick={saveChart}>
            ↓ SVG
          </button>
        )}
        {csv && (
          <button class="quiet" title="Save the table as CSV" onClick={() => void saveTable()}>
            ↓ CSV
          </button>
        )}
      </header>
      {children}
    </section>
  );
}
