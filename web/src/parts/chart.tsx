import * as Plot from "@observablehq/plot";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const UNSEEN_DELAY_MS = 200;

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
    const element = holder.current;
    // What is about to be replaced is not drawn again, and what is out of sight can wait.
    if (!element || width === 0 || (element.firstChild && element.closest('[aria-busy="true"]')))
      return undefined;
    const style = { fontFamily: "inherit", fontSize: "12px" };
    const draw = () =>
      element.replaceChildren(Plot.plot({ width, style, ariaLabel: label, ...plot(width) }));
    const { top, bottom } = element.getBoundingClientRect();
    const canWait = element.firstChild && (top > innerHeight || bottom < 0);
    const timer = canWait ? setTimeout(draw, UNSEEN_DELAY_MS) : undefined;
    if (!canWait) draw();
    return () => clearTimeout(timer);
  }, [width, label, plot]);
  return <div class="chart" ref={holder} />;
}

export const GRID = { stroke: "var(--line)", strokeOpacity: 1 };
