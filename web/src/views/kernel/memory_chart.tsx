// The memory hierarchy, with each metric in the box or on the arrow that the catalog names.
import type { Metric } from "../../data/cells";
import { useOutline } from "../../data/outline";
import type { Focus } from "../../data/source";
import { estimateText, quantity } from "../../format";
import { explaining, levelOf } from "../../parts/figures";
import { useView } from "../../view";

/** Top to bottom. All but the first lead on to L2. */
const FIRST_LEVEL = ["lds", "l1", "scalar", "instruction"];

const BOX = 160;
const ARROW = 124;
const LINE = 19;
const HEAD = 40;
const GAP = 14;
const columnAt = (index: number) => 1 + index * (BOX + ARROW);

interface Item {
  text: string;
  metric: Metric;
}

interface PartProps {
  items: Item[];
  focus: Focus;
  x: number;
  y: number;
}

function Lines({ items, focus, x, y, width }: PartProps & { width: number }) {
  const view = useView();
  return items.map(({ text, metric }, index) => {
    const {
      missing,
      unit,
      estimate,
      numbers: { avg = 0 },
    } = metric;
    const level = unit === "percent" && !missing ? levelOf(avg) : undefined;
    const figure = missing === "no_activity" ? "idle" : missing ? "n/a" : quantity(avg, unit);
    const baseline = y + index * LINE;
    return (
      <a key={metric.id} href={view.href(explaining({ metric, focus }))}>
        <title>{`${metric.label} (${missing?.replaceAll("_", " ") ?? unit})${estimate ? `, ${estimateText(estimate)}` : ""}`}</title>
        <rect x={x} y={baseline - 14} width={width} height={LINE} fill="transparent" />
        <text x={x} y={baseline} fill="var(--soft)">
          {text}
        </text>
        <text
          x={x + width}
          y={baseline}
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

function Box({ title, height, ...part }: PartProps & { title: string; height: number }) {
  const { x, y } = part;
  return (
    <g>
      <rect
        x={x}
        y={y}
        width={BOX}
        height={height}
        rx={8}
        fill="var(--wash)"
        stroke="var(--rule)"
      />
      <text x={x + 12} y={y + 22} font-weight={650} font-size={13} fill="var(--accent)">
        {title}
      </text>
      <Lines {...part} x={x + 12} y={y + HEAD + 4} width={BOX - 24} />
    </g>
  );
}

/** The traffic, with the arrow below it. One that carries nothing is dashed. */
function Arrow({ height, ...part }: PartProps & { height: number }) {
  const { x, items } = part;
  const y = part.y + (height + items.length * LINE) / 2;
  const isUsed = items.some(({ metric }) => metric.numbers.avg);
  const color = isUsed ? "var(--bar)" : "var(--rule)";
  return (
    <g>
      <Lines {...part} x={x + 10} y={y + 7 - items.length * LINE} width={ARROW - 24} />
      <path
        d={`M${x} ${y}h${ARROW - 10}`}
        stroke={color}
        stroke-width={isUsed ? 3 : 1.5}
        stroke-dasharray={isUsed ? undefined : "4 4"}
      />
      <path d={`M${x + ARROW} ${y}l-11 -6v12z`} fill={color} />
    </g>
  );
}

export function MemoryChart({ metrics, focus }: { metrics: Metric[]; focus: Focus }) {
  const titles = useOutline().chart_titles;
  const { normalization } = useView();
  const at = (place: string): Item[] =>
    metrics
      .filter(({ chart, missing }) => chart?.place === place && missing !== "not_on_this_chip")
      .map((metric) => ({ metric, text: metric.chart?.text ?? "" }));
  const heightOf = (...places: string[]) =>
    HEAD + LINE * Math.max(1, ...places.map((place) => at(place).length));
  const box = (place: string, column: number, y: number, height: number) => (
    <Box
      title={titles[place] ?? place}
      items={at(place)}
      x={columnAt(column)}
      {...{ y, height, focus }}
    />
  );
  const arrow = (place: string, column: number, y: number, height: number) => (
    <Arrow items={at(place)} x={columnAt(column) + BOX} {...{ y, height, focus }} />
  );

  let bottom = 1 - GAP;
  const rows = FIRST_LEVEL.map((place) => {
    const row = { place, y: bottom + GAP, height: heightOf(`cu>${place}`, place, `${place}>l2`) };
    bottom = row.y + row.height;
    return row;
  });
  const l2Top = rows[1]?.y ?? 0;
  bottom = Math.max(bottom, heightOf("cu"), l2Top + heightOf("l2", "l2>memory", "memory"));
  return (
    <>
      <div class="chart scrolls">
        <svg
          class="diagram"
          viewBox={`0 0 ${columnAt(3) + BOX + 1} ${bottom + 1}`}
          font-size={12}
          aria-label="The memory hierarchy"
        >
          {box("cu", 0, 1, bottom - 1)}
          {rows.map(({ place, y, height }, index) => (
            <g key={place}>
              {arrow(`cu>${place}`, 0, y, height)}
              {box(place, 1, y, height)}
              {index > 0 && arrow(`${place}>l2`, 1, y, height)}
            </g>
          ))}
          {box("l2", 2, l2Top, bottom - l2Top)}
          {arrow("l2>memory", 2, l2Top, bottom - l2Top)}
          {box("memory", 3, l2Top, bottom - l2Top)}
        </svg>
      </div>
      <p class="hint">
        Arrows point the way that requests go. Counts are {normalization.replace("_", " ")}; the
        table has each one's unit.
      </p>
    </>
  );
}
