// The canvas, and what the mouse and the keyboard do on it.
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { count, elided, words } from "../../format";
import {
  LABEL_WIDTH,
  ROW_HEIGHT,
  RULER_HEIGHT,
  lengthOf,
  moved,
  nsPerPixel,
  timeOf,
  zoomed,
} from "./layout";
import {
  type DrawnSlice,
  type Span,
  lastUpTo,
  lengthText,
  sliceAt,
  sliceIn,
  slicesOf,
} from "./model";
import { type Scene, paint } from "./paint";
import { canvasPainter } from "./painters";

const SLACK_PIXELS = 2;

interface CanvasProps {
  scene: Scene;
  onSpan: (span: Span) => void;
  onScroll: (by: number) => void;
  onChoose: (slice?: DrawnSlice) => void;
}

function sliceUnder({ port, lanes, window }: Scene, { offsetX: x, offsetY: y }: MouseEvent) {
  const offset = y - RULER_HEIGHT + port.scroll;
  const lane = lanes.find(({ top, height }) => offset >= top && offset < top + height);
  if (!lane || !window || x < LABEL_WIDTH || y < RULER_HEIGHT) return undefined;
  const row = Math.floor((offset - lane.top) / ROW_HEIGHT);
  return sliceAt(window, lane.track.id, row, timeOf(port, x), SLACK_PIXELS * nsPerPixel(port));
}

/** The slice after or before the chosen one; with none chosen, the first in view on a GPU. */
function neighbour({ port, lanes, window, marked: [chosen] }: Scene, step: number) {
  const lane = lanes.find(({ track }) => track.kind === "gpu") ?? lanes[0];
  const { track, row, start_ns } = chosen ?? {
    track: lane?.track.id ?? 0,
    row: 0,
    start_ns: port.start_ns - 1,
  };
  if (!window) return undefined;
  return sliceIn(
    window,
    track,
    row,
    lastUpTo(slicesOf(window, track, row)?.start ?? [], start_ns) + step,
  );
}

export const around = ({ start_ns, duration_ns }: { start_ns: number; duration_ns: number }) =>
  zoomed({ start_ns, end_ns: start_ns + Math.max(duration_ns, 1) }, 3);

function keyActions({
  scene,
  onSpan,
  onScroll,
  onChoose,
}: CanvasProps): [keys: string[], act: () => void][] {
  const {
    port,
    marked: [chosen],
  } = scene;
  const step = (by: number) => () => {
    const next = neighbour(scene, by);
    if (!next) return;
    onChoose(next);
    if (next.start_ns < port.start_ns || next.start_ns > port.end_ns) {
      onSpan(moved(port, next.start_ns - port.start_ns - lengthOf(port) / 2));
    }
  };
  return [
    [["w", "+", "="], () => onSpan(zoomed(port, 1 / 2))],
    [["s", "-"], () => onSpan(zoomed(port, 2))],
    [["a", "ArrowLeft"], () => onSpan(moved(port, -lengthOf(port) / 5))],
    [["d", "ArrowRight"], () => onSpan(moved(port, lengthOf(port) / 5))],
    [["ArrowUp"], () => onScroll(-3 * ROW_HEIGHT)],
    [["ArrowDown"], () => onScroll(3 * ROW_HEIGHT)],
    [["0", "Home"], () => onSpan({ start_ns: 0, end_ns: Number.MAX_SAFE_INTEGER })],
    [["."], step(1)],
    [[","], step(-1)],
    [["f"], () => chosen && onSpan(around(chosen))],
  ];
}

function Tip({
  slice,
  label,
  x,
  y,
  flips,
}: {
  slice: DrawnSlice;
  label: string;
  x: number;
  y: number;
  flips: boolean;
}) {
  return (
    <div
      class="tip"
      style={{ left: x, top: y, translate: `${flips ? "calc(-100% - 12px)" : "12px"} -110%` }}
    >
      <b>{elided(label, 80)}</b>
      <small>
        {slice.count > 1
          ? `The longest of ${count(slice.count, "event")} in`
          : `${words(slice.kind)},`}{" "}
        {lengthText(slice)}
      </small>
    </div>
  );
}

export function Canvas(props: CanvasProps) {
  const { scene, onSpan, onScroll, onChoose } = props;
  const { port } = scene;
  const canvas = useRef<HTMLCanvasElement>(null);
  const travel = useRef(0);
  const [hover, setHover] = useState<{ slice: DrawnSlice; x: number; y: number }>();
  useLayoutEffect(() => {
    const painter = canvas.current && canvasPainter(canvas.current, port.width, port.height);
    if (painter) paint(painter, scene);
  }, [scene, port]);

  const onWheel = (event: WheelEvent) => {
    if (event.offsetX < LABEL_WIDTH) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40;
    const span = zoomed(port, Math.exp((event.deltaY * unit) / 300), timeOf(port, event.offsetX));
    onSpan(moved(span, event.deltaX * unit * nsPerPixel(port)));
    setHover(undefined);
  };
  const onPointerMove = (event: PointerEvent) => {
    const isDragging = event.buttons === 1;
    const slice = isDragging ? undefined : sliceUnder(scene, event);
    setHover(slice && { slice, x: event.offsetX, y: event.offsetY });
    if (!isDragging) return;
    travel.current += Math.abs(event.movementX) + Math.abs(event.movementY);
    onSpan(moved(port, -event.movementX * nsPerPixel(port)));
    onScroll(-event.movementY);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const action = keyActions(props).find(([keys]) => keys.includes(event.key));
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action[1]();
  };
  return (
    <div class="stage">
      <canvas
        ref={canvas}
        role="application"
        aria-label="Timeline"
        tabIndex={0}
        style={{ width: port.width, height: port.height, cursor: hover ? "pointer" : "grab" }}
        onPointerDown={(event) => {
          travel.current = 0;
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onClick={(event) => {
          if (travel.current <= 2 * SLACK_PIXELS) onChoose(sliceUnder(scene, event));
        }}
        onDblClick={(event) =>
          onSpan(
            around(
              sliceUnder(scene, event) ?? {
                start_ns: timeOf(port, event.offsetX),
                duration_ns: lengthOf(port) / 12,
              },
            ),
          )
        }
        onPointerLeave={() => setHover(undefined)}
        {...{ onWheel, onPointerMove, onKeyDown }}
      />
      {hover && (
        <Tip
          {...hover}
          y={Math.max(hover.y, 52)}
          label={scene.labelOf(hover.slice.name)}
          flips={hover.x > port.width / 2}
        />
      )}
    </div>
  );
}
