import { Loaded, useData } from "../../data/loading";
import { useOutline } from "../../data/outline";
import { type Focus, useSource } from "../../data/source";
import { figure, percent, rate } from "../../format";
import type { Roofline, RooflinePoint } from "../../model";
import { Card } from "../../parts/card";
import { Chart } from "../../parts/chart";
import { Switches, toggled } from "../../parts/controls";
import { Defined, Marked, Meter } from "../../parts/figures";
import { Empty } from "../../parts/remarks";
import { type Column, Table, csvOf } from "../../parts/table";
import { LEAVE_TAB, type Side, type View, go, useView } from "../../view";
import { type Entry, levelColor, rooflinePlot } from "./roofline_plot";

/** Beside others, a kernel with less of the time than this would only stretch the axes. */
const LEAST_SHARE = 1;

/** The switches that the address has down, or else the usual ones. */
function pressed(view: View, parameter: string, usual: string[]): string[] {
  return view.all(parameter).length > 0 ? view.all(parameter) : [...new Set(usual)];
}

function pointColumns({ levels, ceilings }: Roofline): Column<Entry>[] {
  const unitOf = ({ data_type }: RooflinePoint) =>
    ceilings.find((ceiling) => ceiling.data_type === data_type)?.unit ?? "GOP/s";
  return [
    { heading: "Key", kind: "aside", value: ({ key }) => key },
    { heading: "Kernel", kind: "name", value: ({ label }) => label },
    { heading: "Type", value: ({ data_type }) => data_type },
    {
      heading: "Performance",
      unit: "GOP/s",
      kind: "number",
      value: (point) => point.rate,
      estimate: (point) => point.estimate,
      draw: (point) =>
        point.rate !== null && (
          <Defined term="performance">
            <Marked estimate={point.estimate}>{rate(point.rate, unitOf(point))}</Marked>
          </Defined>
        ),
    },
    ...levels.map(({ label }, level): Column<Entry> => {
      const value = ({ intensities }: Entry) => intensities[level] ?? undefined;
      const draw = (point: Entry) =>
        [value(point)].map(
          (ratio) =>
            ratio !== undefined && (
              <Defined term="intensity">
                <Marked estimate={point.estimate} brief>
                  {figure(ratio)}
                </Marked>
              </Defined>
            ),
        );
      return { heading: `Ops/B ${label}`, kind: "number", value, draw };
    }),
    {
      heading: "Closest roof",
      unit: "%",
      value: ({ percent_of_roof }) => percent_of_roof,
      draw: ({ percent_of_roof: share, bound_by, estimate }) =>
        share !== null && (
          <Defined term="roof">
            <span class="load">
              <span class="number wide">
                <Marked estimate={estimate} brief>
                  {percent(share)}
                </Marked>
              </span>
              <Meter percent={share} />
              <span class="aside">{ceilings.find(({ name }) => name === bound_by)?.label}</span>
            </span>
          </Defined>
        ),
    },
  ];
}

function RooflineOf({ roofline, focus }: { roofline: Roofline; focus: Focus }) {
  const view = useView();
  const { kernels } = useOutline();
  const labelOf = (kernel: number) => kernels.find(({ id }) => id === kernel)?.label ?? "";
  const isShown = ({ kernel }: { kernel: number }) => focus === undefined || kernel === focus;
  const points = roofline.points
    .filter(isShown)
    .filter(({ time_percent }) => focus !== undefined || (time_percent ?? 0) >= LEAST_SHARE);
  const main = points.filter(({ is_main, rate }) => is_main && rate);

  const allTypes = [
    ...new Set([...roofline.ceilings, ...points].flatMap(({ data_type }) => data_type ?? [])),
  ];
  const types = pressed(
    view,
    "type",
    main.length > 0 ? main.map(({ data_type }) => data_type) : ["FP32"],
  );
  const isUsed = (level: number) =>
    main.length === 0 ||
    main.some(({ bypassed, intensities }) => !bypassed[level] && intensities[level]);
  const levels = pressed(
    view,
    "level",
    roofline.levels.filter((_, level) => isUsed(level)).map(({ name }) => name),
  );
  const entries = (
    view.all("type").length > 0 ? points.filter(({ data_type }) => types.includes(data_type)) : main
  ).map((point, index): Entry => ({
    ...point,
    key:
      point.dispatch === undefined
        ? String.fromCharCode(65 + (index % 26)) + "′".repeat(index / 26)
        : `d${point.dispatch}`,
    label: labelOf(point.kernel),
    bypassed: view.all("level").length > 0 ? [] : point.bypassed,
    href: view.href({ ...LEAVE_TAB, tab: "kernel", focus: point.kernel, block: undefined }),
  }));

  const idle = points
    .filter(({ rate }) => rate === 0)
    .map(({ kernel }) => ({ kernel, reason: "it does no arithmetic" }));
  const absent = [...roofline.unplaced.filter(isShown), ...idle];
  const plot = rooflinePlot(roofline, entries, types, levels);
  const columns = pointColumns(roofline);
  const press = (parameter: string, chosen: string[]) => (value: string) =>
    go({ [parameter]: toggled(chosen, value).length > 0 ? toggled(chosen, value) : "none" });
  return (
    <Card title="Roofline" svg={plot !== undefined} csv={() => csvOf(columns, entries)}>
      <div class="controls">
        <Switches
          label="Data types"
          choices={allTypes.map((value) => ({ value, label: value }))}
          chosen={types}
          onPress={press("type", types)}
        />
        <Switches
          label="Memory levels"
          choices={roofline.levels.map(({ name, label }, level) => ({
            value: name,
            label: (
              <span class="keyed" style={{ "--key": levelColor(level) }}>
                {label}
              </span>
            ),
          }))}
          chosen={levels}
          onPress={press("level", levels)}
        />
      </div>
      {plot ? (
        <Chart label="Roofline" plot={plot} />
      ) : (
        <Empty>There is neither a ceiling nor a kernel to draw.</Empty>
      )}
      <p class="hint">
        {roofline.ceilings.some(({ source }) => source !== "measured") &&
          "* From the data sheet; ridge bench measures it. "}
        {focus === undefined &&
          points.length < roofline.points.length &&
          `Kernels with under ${LEAST_SHARE}% of the time are drawn only by themselves. `}
        {entries.some(({ estimate }) => estimate) &&
          "≈ marks an estimate, and (N%) the share of the time that it describes. "}
        {entries.some(({ before }) => before) && "Arrows come from the baseline. "}
        {absent.map(({ kernel, reason }) => `${labelOf(kernel)} is not placed: ${reason}. `)}
      </p>
      {entries.length > 0 && <Table columns={columns} rows={entries} limit={12} />}
    </Card>
  );
}

/** Of the focus or, without one, of the top kernels. With a baseline, arrows show how they moved. */
export function RooflineCard({ focus, baseline }: { focus: Focus; baseline?: Side }) {
  // A comparison pairs kernels within the whole selection, so that is not narrowed.
  const roofline = useData(
    useSource().roofline,
    useView().side(),
    baseline ? undefined : focus,
    baseline,
  );
  const alone = (loaded: Roofline) => ({
    ...loaded,
    points: loaded.points.map((point) => ({ ...point, before: undefined })),
  });
  return (
    <Loaded data={roofline}>
      {(loaded) =>
        loaded && <RooflineOf roofline={baseline ? loaded : alone(loaded)} focus={focus} />
      }
    </Loaded>
  );
}
