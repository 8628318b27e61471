import * as Plot from "@observablehq/plot";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export function useWidth(element: RefObject<HTMLElement>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(element.current?.clientWidth ?? 0);
    // A frame later, since drawing at the new width resizes the element once more.
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    if (element.current) observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, [element]);
  return width;
}

/** A plot as wide as its place. Its colours are the style sheet's variables. */
export function Chart({
  label,
  plot,
}: {
  label: string;
  plot: (width: number) => Plot.PlotOptions;
}) {
  const holder = useRef<HTMLDivElement>(null);
  const width = useWidth(holder);
  useLayoutEffect(() => {
    if (width === 0) return;
    const style = { fontFamily: "inherit", fontSize: "12px" };
    holder.current?.replaceChildren(Plot.plot({ width, style, ariaLabel: label, ...plot(width) }));
  }, [width, label, plot]);
  return <div class="chart" ref={holder} />;
}

export const GRID = { stroke: "var(--line)", strokeOpacity: 1 };
