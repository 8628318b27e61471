// The panel that says what a number means, how it is worked out and from what.
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";

import { metricsOf, valueOf } from "../data/cells";
import { Loaded, useData } from "../data/loading";
import { type Focus, useSource } from "../data/source";
import { WHY_MISSING, count, estimateText, figure, percent, words } from "../format";
import type { Input, MetricKey, Outline } from "../model";
import { type Side, go, useView, without } from "../view";
import { useFocus } from "../data/focus";
import { useKeys } from "./controls";
import { StatisticText } from "./figures";
import { Table } from "./table";
import { TERMS, isTerm } from "./terms";

interface Target {
  side: Side;
  focus: Focus;
  metric: MetricKey;
}

function ValueOf({ side, focus, metric, block }: Target & { block: number }) {
  const tables = useData(useSource().metrics, side, focus, block, useView().normalization);
  return (
    <Loaded data={tables}>
      {(loaded) => {
        const row = loaded
          .flatMap(metricsOf)
          .find(({ name, instance }) => name === metric.name && instance === metric.instance);
        if (!row) return null;
        const { peak, percent_of_peak: share } = row.numbers;
        const hasPeak = peak !== undefined && share !== undefined && row.unit !== "percent";
        return (
          <p class="value">
            <strong>
              <StatisticText value={row} statistic="avg" />
            </strong>{" "}
            {!row.missing && row.unit}
            <small>
              {hasPeak && `${percent(share)} of the peak of ${figure(peak)}; `}
              {row.missing
                ? WHY_MISSING[row.missing]
                : row.estimate
                  ? estimateText(row.estimate)
                  : "measured"}
            </small>
          </p>
        );
      }}
    </Loaded>
  );
}

function originText({ mean, measured, origin }: Input, selected: number): string {
  const value = valueOf(mean, ["avg"]);
  if (measured === undefined || value.missing) return origin;
  return `${value.estimate ? estimateText(value.estimate) : `measured in ${measured} of ${count(selected, "launch")}`}; ${origin}`;
}

function InputsOf({ side, focus, metric }: Target) {
  const inputs = useData(useSource().inputs, side, focus, metric, useView().normalization);
  return (
    <Loaded data={inputs}>
      {({ metrics: [used], names, subjects: [subject] }) => {
        if (!used || !subject)
          return <p class="hint">This file does not hold them; ridge explain does.</p>;
        const rows = used.inputs.flatMap((place) => {
          const input = subject.inputs[place];
          return input ? { ...input, name: names[place] } : [];
        });
        return (
          <Table
            rows={rows}
            limit={16}
            columns={[
              {
                heading: "Input",
                value: ({ name }) => name,
                draw: (input) => (
                  <>
                    <code>{input.name}</code>
                    <small>{originText(input, subject.count)}</small>
                  </>
                ),
              },
              {
                heading: "Mean of a launch",
                kind: "number",
                value: ({ mean }) => valueOf(mean, ["avg"]).numbers.avg,
                draw: ({ mean }) => (
                  <StatisticText value={valueOf(mean, ["avg"])} statistic="avg" />
                ),
              },
            ]}
          />
        );
      }}
    </Loaded>
  );
}

function Formulas({ formulas }: { formulas: { name: string; text: string }[] }) {
  return (
    <>
      <h3>Formula</h3>
      <div class="formulas">
        {formulas.map(({ name, text }) => (
          <p key={name}>
            <b>{name}</b> = {text}
          </p>
        ))}
      </div>
    </>
  );
}

function MetricDetails({ outline, ...target }: Target & { outline: Outline }) {
  const { normalization } = useView();
  const { name, instance } = target.metric;
  const definition = outline.definitions[name];
  const isRow = (row: MetricKey) =>
    row.name === name && (row.instance === undefined) === (instance === undefined);
  const table = outline.tables.find(({ rows }) => rows.some(isRow));
  const divisor =
    definition?.normalized && normalization !== "per_kernel" && outline.divisors[normalization];
  const kernel = outline.kernels.find(({ id }) => id === target.focus);
  return (
    <>
      <h2>{definition?.label ?? table?.rows.find(isRow)?.label ?? name}</h2>
      <p class="hint">
        <code>{instance === undefined ? name : `${name}[${instance}]`}</code> of{" "}
        {kernel?.label ?? "all selected kernels together"} in {target.side.workload}
      </p>
      {table && <ValueOf {...target} block={table.block} />}
      {definition ? (
        <>
          <p>{definition.doc}</p>
          <Formulas
            formulas={
              divisor
                ? [
                    ...definition.formulas,
                    { name: words(normalization), text: `value / (${divisor})` },
                  ]
                : definition.formulas
            }
          />
          <p class="hint">That is for one launch. Over several, the average is a ratio of sums.</p>
          <h3>Inputs</h3>
          <InputsOf {...target} />
        </>
      ) : (
        <p>
          It has no formula on this GPU: it is a counter as recorded, a figure of the timeline, or
          for other chips only.
        </p>
      )}
    </>
  );
}

function MetricExplanation({ name }: { name: string }) {
  const view = useView();
  const side = view.side(view.get("role") === "baseline" ? "baseline" : "current");
  const outline = useData(useSource().outline, side.workload, side.filters.gpu ?? []);
  const { focus } = useFocus(view.get("of") === undefined ? "focus" : "of");
  const metric = { name, instance: view.number("instance") };
  return (
    <Loaded data={outline}>
      {(loaded) =>
        focus !== null && <MetricDetails outline={loaded} {...{ side, focus, metric }} />
      }
    </Loaded>
  );
}

/** It takes the keyboard while it is open, and gives it back to where it was. */
function Panel({ children }: { children: ComponentChildren }) {
  const panel = useRef<HTMLElement>(null);
  const close = () => go(without(["explain", "instance", "of", "role"]));
  useKeys(({ key }) => {
    if (key === "Escape") close();
  });
  useEffect(() => {
    const opener = document.activeElement;
    panel.current?.focus({ preventScroll: true });
    return () => {
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, []);
  return (
    <aside class="explanation" aria-label="Explanation" tabIndex={-1} ref={panel}>
      <button class="quiet" aria-label="Close" title="Close (Esc)" onClick={close}>
        ✕
      </button>
      {children}
    </aside>
  );
}

export function Explanation() {
  const name = useView().get("explain");
  if (name === undefined) return null;
  return (
    <Panel>
      {isTerm(name) ? (
        <div class="stack">
          <h2>{TERMS[name].label}</h2>
          <p>{TERMS[name].doc}</p>
          <Formulas formulas={[{ name: "value", text: TERMS[name].formula }]} />
        </div>
      ) : (
        <MetricExplanation name={name} />
      )}
    </Panel>
  );
}
