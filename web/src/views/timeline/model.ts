// How the page reads a timeline. Times are nanoseconds from the start of the run.
import { duration } from "../../format";
import type { EventDetails, Link, TimelineWindow, Tracks } from "../../model";

export type { EventDetails, Samples, Slices, Snapshot, TimelineWindow, Track } from "../../model";

export interface Timeline extends Tracks {
  /** A file had no room for every event. */
  coarse?: boolean;
}

export interface Span {
  start_ns: number;
  end_ns: number;
}

export interface WindowRequest extends Span {
  tracks: number[];
  pixels: number;
}

export const DOUBT_MARKS = { "": "", estimated: "≈", unfinished: ">", disturbed: "*" };

export type Slice = Omit<Link, "kind">;

export function lengthText({ duration_ns, doubt }: Pick<Slice, "duration_ns" | "doubt">): string {
  return doubt ? `${DOUBT_MARKS[doubt]}${duration(duration_ns)} (${doubt})` : duration(duration_ns);
}

export type DrawnSlice = Link & { count: number };

/** The index of the last of the ascending `times` that is not after `time`, or -1. */
export function lastUpTo(times: number[], time: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((times[middle] ?? 0) <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export const slicesOf = (window: TimelineWindow, track: number, row: number) =>
  window.tracks.find(({ id }) => id === track)?.rows?.[row];

export function sliceIn(
  window: TimelineWindow,
  track: number,
  row: number,
  index: number,
): DrawnSlice | undefined {
  const slices = slicesOf(window, track, row);
  const start = slices?.start[index];
  if (!slices || start === undefined) return undefined;
  const name = slices.name[index] ?? 0;
  return {
    track,
    row,
    name: window.names[name] ?? "",
    kind: window.kinds[name] ?? "",
    doubt: window.doubts?.[name],
    start_ns: start,
    duration_ns: slices.duration[index] ?? 0,
    count: slices.count[index] ?? 1,
  };
}

/** The slice at `time`, or else one within `slack` of it. */
export function sliceAt(
  window: TimelineWindow,
  track: number,
  row: number,
  time: number,
  slack = 0,
) {
  const index = lastUpTo(slicesOf(window, track, row)?.start ?? [], time);
  const [before, after] = [index, index + 1].map((each) => sliceIn(window, track, row, each));
  if (before && time <= before.start_ns + before.duration_ns + slack) return before;
  return after && after.start_ns <= time + slack ? after : undefined;
}

/** As much of an event as a window tells. */
export function eventAt(
  window: TimelineWindow,
  track: number,
  row: number,
  time: number,
): EventDetails | null {
  const slice = sliceAt(window, track, row, time);
  if (!slice) return null;
  const merged = `${slice.count} events, named after the longest`;
  return { ...slice, arguments: slice.count > 1 ? { merged } : {}, links: [] };
}
