import type { RefObject } from "preact";
import { useRef, useState } from "preact/hooks";

import { type Loading, useData } from "../../data/loading";
import { type Focus, useSource } from "../../data/source";
import type { MetricTable } from "../../model";
import { useView } from "../../view";

export interface LoadedTable {
  table: MetricTable;
  isStale: boolean;
}

/** The top of a card, which has its title and headings but no figure. */
const HEAD_PIXELS = 78;

function idsInSight(holder: HTMLElement | null): string[] {
  return [...(holder?.querySelectorAll<HTMLElement>("[data-table]") ?? [])].flatMap((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > 0 && top + HEAD_PIXELS < innerHeight ? (element.dataset.table ?? []) : [];
  });
}

/**
 * A block's tables, which `holder` draws with their ids as `data-table`. One with rows for each
 * channel or CU has hundreds of formulas, so after a change the tables in sight come first.
 */
export function useTables(
  block: number,
  focus: Focus,
  holder: RefObject<HTMLElement>,
): Loading<LoadedTable[]> {
  const { metrics, server } = useSource();
  const view = useView();
  const wish = { side: view.side(), focus, block, normalization: view.normalization };
  const key = JSON.stringify(wish);
  const [early, setEarly] = useState<{ key: string; tables: MetricTable[] }>();
  const latest = useRef<{ key: string; shown?: MetricTable[] }>({ key });
  const [load] = useState(() => async (asked: typeof wish) => {
    const { shown = [] } = latest.current;
    const ids = shown.some(({ per }) => per) ? idsInSight(holder.current) : [];
    if (server && ids.length > 0 && ids.length < shown.length) {
      const tables = await server.tables(asked.side, asked.focus, ids, asked.normalization);
      if (JSON.stringify(asked) !== latest.current.key) return shown;
      setEarly({ key: latest.current.key, tables });
      await new Promise(requestAnimationFrame);
    }
    return metrics(asked.side, asked.focus, asked.block, asked.normalization);
  });
  const whole = useData(load, wish);
  latest.current = { key, shown: whole.value };

  const fresh = whole.pending && early?.key === key ? early.tables : undefined;
  return {
    error: whole.error,
    pending: whole.pending && !fresh,
    value: whole.value?.map((table) => {
      const newer = fresh?.find(({ id }) => id === table.id);
      return { table: newer ?? table, isStale: fresh !== undefined && !newer };
    }),
  };
}
