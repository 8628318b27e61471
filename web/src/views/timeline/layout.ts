// Where things lie on the timeline's canvas.
import type { Span, Track } from "./model";

export const LABEL_WIDTH = 190;
export const RULER_HEIGHT = 28;
export const ROW_HEIGHT = 22;
const GROUP_HEIGHT = 26;
const COUNTER_HEIGHT = 44;
const PADDING = 8;
const SHORTEST_SPAN_NS = 50;

/** A track and its place, measured from the top of all tracks. */
export interface Lane {
  track: Track;
  top: number;
  height: number;
  /** It is the first of its group, whose heading lies above it. */
  opensGroup: boolean;
}

export function lanesOf(tracks: Track[]): { lanes: Lane[]; height: number } {
  let bottom = 0;
  const lanes = tracks.map((track, index) => {
    const opensGroup = track.group !== tracks[index - 1]?.group;
    const top = bottom + (opensGroup ? GROUP_HEIGHT : 0) + PADDING / 2;
    const height = track.kind === "counter" ? COUNTER_HEIGHT : ROW_HEIGHT * Math.max(1, track.rows);
    bottom = top + height + PADDING / 2;
    return { track, top, height, opensGroup };
  });
  return { lanes, height: bottom };
}

export const groupTop = ({ top }: Lane) => top - PADDING / 2 - GROUP_HEIGHT;
export const laneBottom = ({ top, height }: Lane) => top + height + PADDING / 2;

/** The part of the timeline that the canvas shows. */
export interface Viewport extends Span {
  width: number;
  height: number;
  scroll: number;
}

export const lengthOf = ({ start_ns, end_ns }: Span) => end_ns - start_ns;
export const nsPerPixel = (port: Viewport) =>
  lengthOf(port) / Math.max(1, port.width - LABEL_WIDTH);
export const xOf = (port: Viewport, time: number) =>
  LABEL_WIDTH + (time - port.start_ns) / nsPerPixel(port);
export const timeOf = (port: Viewport, x: number) =>
  port.start_ns + (x - LABEL_WIDTH) * nsPerPixel(port);
export const yOf = (port: Viewport, offset: number) => RULER_HEIGHT + offset - port.scroll;

export const isVisible = (port: Viewport, lane: Lane) =>
  yOf(port, laneBottom(lane)) > RULER_HEIGHT && yOf(port, groupTop(lane)) < port.height;

/** The nearest span of about that length that lies within the run. */
export function within(span: Span, duration: number): Span {
  const length = Math.min(Math.max(lengthOf(span), SHORTEST_SPAN_NS), Math.max(duration, 1));
  const start = Math.max(
    0,
    Math.min((span.start_ns + span.end_ns - length) / 2, duration - length),
  );
  return { start_ns: start, end_ns: start + length };
}

/** Makes the span `factor` times as long, keeping the time `anchor` in its place. */
export function zoomed(
  span: Span,
  factor: number,
  anchor = (span.start_ns + span.end_ns) / 2,
): Span {
  const scale = Math.max(factor, SHORTEST_SPAN_NS / lengthOf(span));
  return {
    start_ns: anchor - (anchor - span.start_ns) * scale,
    end_ns: anchor + (span.end_ns - anchor) * scale,
  };
}

export const moved = ({ start_ns, end_ns }: Span, by: number): Span => ({
  start_ns: start_ns + by,
  end_ns: end_ns + by,
});
