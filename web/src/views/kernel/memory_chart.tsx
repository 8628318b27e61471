// The memory hierarchy. It comes laid out in columns and lines, which are scaled here.
import type { Metric } from "../../data/cells";
import type { Focus } from "../../data/source";
import { estimateText, quantity } from "../../format";
import type { ChartArrow, ChartBox, ChartLabel, MemoryLayout } from "../../model";
import { explaining, levelOf } from "../../parts/figures";
import { useView } from "../../view";

const COLUMN = 6.5;
const LINE = 20;
const BASELINE = 20;
/** Between boxes that abut. */
const GAP = 8;

interface Figures {
  metrics: Metric[];
  focus: Focus;
}

function Labels({ labels, metrics, focus }: Figures & { labels: ChartLabel[] }) {
  const view = useView();
  return labels.map((label) => {
    const metric = metrics[label.row];
    if (!metric) return undefined;
    const { missing, unit, estimate } = metric;
    const { avg = 0 } = metric.numbers;
    const level = unit === "percent" && !missing ? levelOf(avg) : undefined;
    const figure = missing === "no_activity" ? "idle" : missing ? "n/a" : quantity(avg, unit);
    const [x, y, width] = [label.x * COLUMN, label.y * LINE + BASELINE, label.width * COLUMN];
    return (
      <a key={metric.id} href={view.href(explaining({ metric, focus }))}>
        <title>{`${metric.label} (${missing?.replaceAll("_", " ") ?? unit})${estimate ? `, ${estimateText(estimate)}` : ""}`}</title>
        <rect x={x} y={y - 14} width={width} height={LINE} fill="transparent" />
        <text x={x} y={y} fill="var(--soft)">
          {label.text}
        </text>
        <text
          x={x + width}
          y={y}
          text-anchor="end"
          fill={avg ? "var(--text)" : "var(--faint)"}
          font-weight={avg ? 600 : 400}
        >
          {level?.mark && (
            <tspan fill={level.color} font-size={9}>
              {level.mark}{" "}
            </tspan>
          )}
          {estimate && "≈"}
          {figure}
        </text>
      </a>
    );
  });
}

function Box({ box, ...figures }: Figures & { box: ChartBox }) {
  const [x, y] = [box.x * COLUMN, box.y * LINE];
  return (
    <g>
      <rect
        x={x}
        y={y}
        width={box.width * COLUMN}
        height={box.height * LINE - GAP}
        rx={8}
        fill="var(--wash)"
        stroke="var(--rule)"
      />
      <text
        x={x + 2 * COLUMN}
        y={y + BASELINE}
        font-weight={650}
        font-size={13}
        fill="var(--accent)"
      >
        {box.title}
      </text>
      <Labels labels={box.labels} {...figures} />
    </g>
  );
}

/** It is straight, and one that carries nothing is dashed. */
function Arrow({ arrow, ...figures }: Figures & { arrow: ChartArrow }) {
  const [{ x: first, y: line } = { x: 0, y: 0 }, { x: last } = { x: 0 }] = arrow.path;
  const [x, y, width] = [first * COLUMN, (line + 0.5) * LINE, (last + 1 - first) * COLUMN];
  const isUsed = arrow.labels.some(({ row }) => figures.metrics[row]?.numbers.avg);
  const color = isUsed ? "var(--bar)" : "var(--rule)";
  return (
    <g>
      <Labels labels={arrow.labels} {...figures} />
      <path
        d={`M${x} ${y}h${width - 10}`}
        stroke={color}
        stroke-width={isUsed ? 3 : 1.5}
        stroke-dasharray={isUsed ? undefined : "4 4"}
      />
      <path d={`M${x + width} ${y}l-11 -6v12z`} fill={color} />
    </g>
  );
}

export function MemoryChart({ layout, ...figures }: Figures & { layout: MemoryLayout }) {
  const { normalization } = useView();
  // Tab and screen readers go through them from left to right.
  const leftOf = (part: ChartBox | ChartArrow) => ("path" in part ? part.path[0] : part)?.x ?? 0;
  const parts = [...layout.boxes, ...layout.arrows].sort((a, b) => leftOf(a) - leftOf(b));
  return (
    <>
      <div class="chart scrolls">
        <svg
          class="diagram"
          viewBox={`-1 -1 ${layout.width * COLUMN + 2} ${layout.height * LINE - GAP + 2}`}
          font-size={12}
          aria-label="The memory hierarchy"
        >
          {parts.map((part, index) =>
            "path" in part ? (
              <Arrow key={index} arrow={part} {...figures} />
            ) : (
              <Box key={index} box={part} {...figures} />
            ),
          )}
        </svg>
      </div>
      <p class="hint">
        Arrows point the way that requests go. Counts are {normalization.replace("_", " ")}; the
        table has each one's unit.
      </p>
    </>
  );
}
