// Keeping the timeline's data in step with the reader and with a trace that is still running.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { type Loading, useData } from "../../data/loading";
import { useSource } from "../../data/source";
import { type View, amend } from "../../view";
import {
  LABEL_WIDTH,
  type Lane,
  type Viewport,
  isVisible,
  lengthOf,
  moved,
  within,
} from "./layout";
import type { Span, Timeline, TimelineWindow, WindowRequest } from "./model";

const POLL_MS = 700;
const SETTLE_MS = 150;
const MOST_PIXELS = 8192;

export function useTimeline(workload: string): Loading<Timeline> {
  const { timeline } = useSource();
  const [load] = useState(() => (asked: { workload: string }) => timeline(asked.workload));
  const [round, setRound] = useState(0);
  const asked = { workload, round };
  const data = useData(load, asked);
  // A tunnel that drops for a moment does not end the watching.
  const isWatched = data.value?.live ?? (round > 0 && data.error !== undefined);
  useEffect(() => {
    const timer =
      !data.pending && isWatched ? setTimeout(() => setRound(round + 1), POLL_MS) : undefined;
    return () => clearTimeout(timer);
  }, [data.pending, isWatched, round]);
  return { ...data, pending: data.pending && round === 0 };
}

/** The span in view. It changes at once, and the address follows when the hand has come to rest. */
export function useSpan(view: View, { duration_ns, live }: Timeline): [Span, (span: Span) => void] {
  const [from, to] = [view.number("from"), view.number("to")];
  const [moving, setMoving] = useState<Span>();
  useLayoutEffect(() => setMoving(undefined), [from, to]);
  useEffect(() => {
    if (!moving) return undefined;
    const isWhole = lengthOf(moving) >= duration_ns;
    const ends = { from: Math.round(moving.start_ns), to: Math.round(moving.end_ns) };
    const timer = setTimeout(
      () => amend(isWhole ? { from: undefined, to: undefined } : ends),
      SETTLE_MS,
    );
    return () => clearTimeout(timer);
  }, [moving, duration_ns]);

  const span = moving ?? { start_ns: from ?? 0, end_ns: to ?? duration_ns };
  const follows = live && view.get("follow") !== undefined;
  return [
    within(follows ? moved(span, duration_ns - span.end_ns) : span, duration_ns),
    (next) => setMoving(within(next, duration_ns)),
  ];
}

/** Half a screen more on each side, so that panning has something to show at once. */
function requestFor(port: Viewport, lanes: Lane[]): WindowRequest {
  const margin = lengthOf(port) / 2;
  const start_ns = Math.max(0, Math.floor(port.start_ns - margin));
  const end_ns = Math.ceil(port.end_ns + margin);
  const pixels = ((port.width - LABEL_WIDTH) * (end_ns - start_ns)) / lengthOf(port);
  const tracks = lanes.filter((lane) => isVisible(port, lane)).map(({ track }) => track.id);
  return {
    tracks,
    start_ns,
    end_ns,
    pixels: Math.max(1, Math.min(Math.round(pixels), MOST_PIXELS)),
  };
}

/** One request is under way at a time; when it returns, the latest wish is sent. */
export function useWindow(
  workload: string,
  port: Viewport,
  lanes: Lane[],
  revision: string,
): Loading<TimelineWindow> {
  const { window } = useSource();
  const [load] = useState(
    () =>
      ({ request }: { request: WindowRequest }) =>
        window(workload, request),
  );
  const wish = { request: requestFor(port, lanes), revision };
  const [sent, send] = useState(wish);
  const data = useData(load, sent);
  const latest = useRef(wish);
  latest.current = wish;
  const isBehind = JSON.stringify(wish) !== JSON.stringify(sent);
  useLayoutEffect(() => {
    if (isBehind && !data.pending) send(latest.current);
  }, [isBehind, data.pending]);
  return { ...data, pending: data.pending || isBehind };
}
