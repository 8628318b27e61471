import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { Loaded, type Loading, useData } from "../../data/loading";
import { useSource } from "../../data/source";
import { count, duration, fixed, words } from "../../format";
import type { Overview } from "../../model";
import { Card } from "../../parts/card";
import { useWidth } from "../../parts/chart";
import { KernelLink } from "../../parts/kernels";
import { Empty, Notes, Problem } from "../../parts/remarks";
import { amend, go, useView } from "../../view";
import { Summary } from "../kernel/summary";
import { TopKernels } from "../overview/overview";
import { WallTime } from "../overview/wall_time";
import { Canvas, around } from "./canvas";
import { useSpan, useTimeline, useWindow } from "./data";
import { RULER_HEIGHT, lanesOf, lengthOf, zoomed } from "./layout";
import { type EventDetails, type Slice, type Span, type Timeline, lengthText } from "./model";
import { paint } from "./paint";
import { paintSvg } from "./painters";

const MOST_LINKS = 12;

const eventParameter = (slice?: Slice) => ({
  event: slice && [slice.track, slice.row, slice.start_ns],
});

/** The event that the address names, by its track, row and start. */
function useChosenEvent(workload: string): (EventDetails & Slice) | undefined {
  const { event } = useSource();
  const [load] = useState(() => async ([track, row, time]: number[]) => {
    if (track === undefined || row === undefined || time === undefined) return undefined;
    const found = await event(workload, track, row, time);
    return found ? { ...found, track, row } : undefined;
  });
  return useData(load, useView().all("event").map(Number)).value;
}

function Details({ event, onSpan }: { event: EventDetails; onSpan: (span: Span) => void }) {
  // Asked for again, as a running trace may have launched this kernel only now.
  const overview = useData(useSource().overview, useView().side());
  const kernels = overview.value?.kernels ?? [];
  const kernel =
    event.kind === "kernel" ? kernels.find(({ name }) => name === event.name) : undefined;
  const facts = {
    kind: words(event.kind),
    start: `${fixed(event.start_ns, 0)} ns`,
    duration: lengthText(event),
    ...event.arguments,
  };
  const follow = (link: Slice) => {
    amend(eventParameter(link));
    onSpan(around(link));
  };
  return (
    <>
      <Card title="Chosen event">
        <p class="signature">{kernel ? <KernelLink kernel={kernel} /> : event.name}</p>
        <dl class="properties">
          {Object.entries(facts).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        <p class="evidence">
          {event.links.slice(0, MOST_LINKS).map((link, index) => (
            <button key={index} onClick={() => follow(link)}>
              → {kernels.find(({ name }) => name === link.name)?.label ?? link.name}
            </button>
          ))}
        </p>
      </Card>
      {kernel && <Summary focus={kernel.id} selection={overview} />}
    </>
  );
}

function Tracks({ timeline, overview }: { timeline: Timeline; overview: Loading<Overview> }) {
  const view = useView();
  const { workload } = view.side();
  const scroller = useRef<HTMLDivElement>(null);
  const [scroll, setScroll] = useState(0);
  const [span, setSpan] = useSpan(view, timeline);
  const { lanes, height } = useMemo(() => lanesOf(timeline.tracks), [timeline]);
  const port = {
    ...span,
    scroll,
    width: useWidth(scroller),
    height: Math.min(RULER_HEIGHT + height, Math.max(260, Math.round(0.62 * innerHeight))),
  };
  const window = useWindow(workload, port, lanes, `${timeline.revision} ${timeline.events}`);
  const event = useChosenEvent(workload);
  const labels = useMemo(
    () => new Map(overview.value?.kernels.map(({ name, label }) => [name, label])),
    [overview.value],
  );
  const scene = {
    port,
    lanes,
    window: window.value,
    marked: event ? [event, ...event.links] : [],
    labelOf: (name: string) => labels.get(name) ?? name,
  };
  useEffect(() => scroller.current?.querySelector("canvas")?.focus({ preventScroll: true }), []);

  const follows = view.get("follow") !== undefined;
  const tools = (
    <span class="pager">
      {timeline.live && <span class="badge live">still running</span>}
      {timeline.live && (
        <button aria-pressed={follows} onClick={() => go({ follow: follows ? undefined : 1 })}>
          Follow
        </button>
      )}
      <output>
        {duration(lengthOf(span))} of {duration(timeline.duration_ns)},{" "}
        {count(timeline.events, "event")}
      </output>
      <button class="quiet" aria-label="Zoom in" onClick={() => setSpan(zoomed(span, 1 / 2))}>
        +
      </button>
      <button class="quiet" aria-label="Zoom out" onClick={() => setSpan(zoomed(span, 2))}>
        −
      </button>
      <button class="quiet" onClick={() => setSpan({ start_ns: 0, end_ns: timeline.duration_ns })}>
        Whole run
      </button>
    </span>
  );
  return (
    <>
      <Card
        title="Timeline"
        tools={tools}
        svg={() => paintSvg(port.width, port.height, (painter) => paint(painter, scene))}
      >
        {window.error !== undefined && <Problem>{window.error}</Problem>}
        <div
          class="tracks"
          ref={scroller}
          data-pending={window.pending}
          style={{ height: port.height }}
          onScroll={({ currentTarget }) => setScroll(currentTarget.scrollTop)}
        >
          <div style={{ height: RULER_HEIGHT + height }}>
            <Canvas
              scene={scene}
              onSpan={setSpan}
              onScroll={(by) => scroller.current?.scrollBy(0, by)}
              onChoose={(slice) => amend(eventParameter(slice))}
            />
          </div>
        </div>
        <p class="hint">
          Wheel or <kbd>W</kbd> <kbd>S</kbd> to zoom, drag or <kbd>A</kbd> <kbd>D</kbd> to pan.
          Click, or <kbd>,</kbd> <kbd>.</kbd>, to choose an event and see a kernel's metrics;{" "}
          <kbd>F</kbd> zooms to it. Filters do not apply here.
          {window.value?.doubts?.includes("disturbed") &&
            " * marks what ran under the counters, and shading where counting held the program up: neither gives true times."}
          {timeline.coarse &&
            " This file merges events that lie close together; the server shows each one."}
        </p>
      </Card>
      {event ? (
        <Details key={event.name} event={event} onSpan={setSpan} />
      ) : (
        !timeline.live &&
        overview.value && (
          <>
            <WallTime overview={overview.value} part="first" />
            {overview.value.kernels.length > 0 && <TopKernels kernels={overview.value.kernels} />}
          </>
        )
      )}
      <Notes notes={timeline.notes} />
    </>
  );
}

export function TimelineView() {
  const side = useView().side();
  const timeline = useTimeline(side.workload);
  const overview = useData(useSource().overview, side);
  return (
    <Loaded data={timeline}>
      {(loaded) =>
        loaded.tracks.length > 0 ? (
          <Tracks timeline={loaded} overview={overview} />
        ) : (
          <Empty>
            {loaded.live
              ? "The trace has no event yet."
              : "The recording has no start times to draw; ridge trace records a timeline."}
          </Empty>
        )
      }
    </Loaded>
  );
}
