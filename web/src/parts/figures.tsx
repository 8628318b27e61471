// Numbers on the page: each opens its explanation, and a load is marked by how high it is.
import type { ComponentChildren } from "preact";

import type { Value } from "../data/cells";
import type { Focus } from "../data/source";
import { WHY_MISSING, duration, estimateText, figure, fixed, shareSuffix, words } from "../format";
import type { Bottleneck, Estimate, Load, MetricKey, Missing, Statistic, Unknown } from "../model";
import { type Changes, type Role, go } from "../view";
import type { Term } from "./terms";

export interface Explainable {
  metric: MetricKey;
  focus: Focus;
  role?: Role;
}

/** The changes to the view that open a figure's explanation. */
export function explaining({ metric, focus, role }: Explainable): Changes {
  return { explain: metric.name, instance: metric.instance, of: focus ?? "all", role };
}

/** The second and later figures of a row are `minor`: the Tab key passes them over. */
export function Explained({
  children,
  minor,
  ...what
}: Explainable & { children: ComponentChildren; minor?: boolean }) {
  return (
    <button class="figure" tabIndex={minor ? -1 : 0} onClick={() => go(explaining(what))}>
      {children}
    </button>
  );
}

/** A figure that is no metric of the catalog. */
export function Defined({ term, children }: { term: Term; children: ComponentChildren }) {
  return (
    <Explained metric={{ name: term }} focus={undefined} minor>
      {children}
    </Explained>
  );
}

export function Time({
  term,
  nanoseconds,
  estimate,
}: {
  term: Term;
  nanoseconds: Unknown;
  estimate?: Estimate;
}) {
  return (
    <Defined term={term}>
      {nanoseconds === null ? (
        <Gap reason="no_duration" />
      ) : (
        <Marked estimate={estimate}>{duration(nanoseconds)}</Marked>
      )}
    </Defined>
  );
}

const LEVELS = [
  { above: 90, mark: "▲▲", color: "var(--high)", name: "high" },
  { above: 50, mark: "▲", color: "var(--raised)", name: "raised" },
];
const LOW = { above: 0, mark: "", color: "var(--bar)", name: "low" };

export const levelOf = (percent: number) => LEVELS.find(({ above }) => percent > above) ?? LOW;

/** A bar as long as `percent`, and the marks that say what its colour says. */
export function Meter({ percent, plain }: { percent: number; plain?: boolean }) {
  const { name, mark, above } = plain ? LOW : levelOf(percent);
  return (
    <span class={`meter ${name}`}>
      <span class="track">
        <span style={{ width: `${Math.max(0, Math.min(percent, 100))}%` }} />
      </span>
      {!plain && (
        <span
          class="mark"
          role="img"
          aria-hidden={!mark}
          aria-label={`above ${above}%`}
          title={mark && `Above ${above}%`}
        >
          {mark}
        </span>
      )}
    </span>
  );
}

export function Legend({ children }: { children?: ComponentChildren }) {
  return (
    <p class="hint">
      <span class="mark raised">▲</span> above 50%, <span class="mark high">▲▲</span> above 90%.{" "}
      {children}
    </p>
  );
}

export function Gap({ reason }: { reason: Missing }) {
  return (
    <span class="gap" title={WHY_MISSING[reason]}>
      {words(reason)}
    </span>
  );
}

export function Estimated() {
  return (
    <span class="aside" title="An estimate from the launches that were counted">
      ≈
    </span>
  );
}

/** A figure that may be an estimate. Of several from one estimate, the later ones are `brief`. */
export function Marked({
  estimate,
  brief,
  children,
}: {
  estimate?: Estimate;
  brief?: boolean;
  children: ComponentChildren;
}) {
  if (!estimate) return <>{children}</>;
  return (
    <span title={estimateText(estimate)}>
      <span class="aside">≈</span>
      {children}
      {!brief && <span class="aside">{shareSuffix(estimate)}</span>}
    </span>
  );
}

/** One statistic of a value. Where the value is missing, the average says why. */
export function StatisticText({ value, statistic }: { value: Value; statistic: Statistic }) {
  if (value.missing) return statistic === "avg" ? <Gap reason={value.missing} /> : null;
  const number = value.numbers[statistic];
  if (number === undefined) return null;
  return (
    <Marked
      estimate={statistic === "peak" ? undefined : value.estimate}
      brief={statistic !== "avg"}
    >
      {figure(number)}
    </Marked>
  );
}

/** The busiest compute unit or memory level. */
export function LoadFigure({ load, focus }: { load: Load; focus: Focus }) {
  const { percent_of_peak: percent, metric, missing, estimate } = load;
  if (percent === undefined || !metric) return <Gap reason={missing ?? "not_collected"} />;
  return (
    <Explained metric={{ name: metric }} focus={focus}>
      <span class="load" title={missing && "At least this: some units were not measured"}>
        <span class="number">
          {missing && "≥"}
          <Marked estimate={estimate} brief>
            {fixed(percent, 0)}%
          </Marked>
        </span>
        <Meter percent={percent} />
        <span class="aside">
          {load.unit}
          {shareSuffix(estimate)}
        </span>
      </span>
    </Explained>
  );
}

export function limitText({ limit, saturated }: Bottleneck): string {
  const isPartial = !saturated && (limit === "compute" || limit === "memory");
  return isPartial ? `${limit}, latency` : limit;
}

export function Limit({ bottleneck }: { bottleneck: Bottleneck }) {
  return (
    <Defined term="limit">
      <span class={bottleneck.limit === "unknown" ? "gap" : "badge"}>{limitText(bottleneck)}</span>
    </Defined>
  );
}
