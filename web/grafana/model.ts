// The JSON that a dashboard may hold: Grafana's own types, with each panel's options and each query
// narrowed from "anything" to what the panel or the data source reads.
import type * as grafana from "@grafana/schema";
import type * as barchart from "@grafana/schema/dist/esm/raw/composable/barchart/panelcfg/x/BarChartPanelCfg_types.gen";
import type * as bargauge from "@grafana/schema/dist/esm/raw/composable/bargauge/panelcfg/x/BarGaugePanelCfg_types.gen";
import type * as canvas from "@grafana/schema/dist/esm/raw/composable/canvas/panelcfg/x/CanvasPanelCfg_types.gen";
import type * as xychart from "@grafana/schema/dist/esm/raw/composable/xychart/panelcfg/x/XYChartPanelCfg_types.gen";

/** As JSON holds it, with the strings of string enums. */
type Json<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;

/** A JSON query for Infinity's backend parser, with the names that its version 3.11 reads. */
export interface Query {
  refId: string;
  type: "json";
  source: "url";
  parser: "backend";
  format: "table";
  url: string;
  url_options: { method: "GET" };
  root_selector: "";
  columns: { selector: string; text: string; type: "string" | "number" }[];
}

interface ByName {
  id: "byName";
  options: string;
}

type Transformation =
  | { id: "organize"; options: { indexByName: Record<string, number> } }
  | {
      id: "partitionByValues";
      filter: { id: "byRefId"; options: string };
      options: { fields: string[] };
    };

type Standard = Omit<Json<grafana.FieldConfig>, "custom" | "unit"> & {
  unit?: "percent" | "ns";
};

/** An override's property for each setting of `Settings`. */
type Property<Settings, Prefix extends string> = {
  [K in keyof Settings & string]-?: { id: `${Prefix}${K}`; value: Settings[K] };
}[keyof Settings & string];

type Narrowed = "type" | "options" | "targets" | "fieldConfig" | "transformations";

interface PanelOf<Type, Options, Custom> extends Omit<Json<grafana.Panel>, Narrowed> {
  type: Type;
  title: string;
  gridPos: grafana.GridPos;
  options: Json<Options>;
  targets: Query[];
  transformations?: Transformation[];
  fieldConfig: {
    defaults: Standard & { custom?: Json<Custom> };
    overrides: {
      matcher: ByName;
      properties: (Property<Standard, ""> | Property<Json<Custom>, "custom.">)[];
    }[];
  };
}

/** The schema leaves an element's `config` open. This is what those that show text read. */
interface TextElement extends Omit<canvas.CanvasElementOptions, "type" | "config"> {
  type: "rectangle" | "text" | "metric-value";
  config: {
    text: grafana.TextDimensionConfig;
    color: grafana.ColorDimensionConfig;
    align: "left" | "center" | "right";
    valign: "top" | "middle" | "bottom";
    size: number;
  };
}

interface CanvasOptions extends Omit<canvas.Options, "root"> {
  root: Omit<canvas.Options["root"], "elements"> & { elements: TextElement[] };
}

interface XyOptions extends Omit<xychart.Options, "series"> {
  series: { x: { matcher: ByName } }[];
}

export type Panel =
  | PanelOf<"table", grafana.TableOptions, grafana.TableFieldOptions>
  | PanelOf<"barchart", barchart.Options, barchart.FieldConfig>
  | PanelOf<"bargauge", bargauge.Options, object>
  | PanelOf<"canvas", CanvasOptions, object>
  | PanelOf<"xychart", XyOptions, xychart.FieldConfig>;

export interface Row extends Omit<Json<grafana.RowPanel>, "panels"> {
  gridPos: grafana.GridPos;
  panels: Panel[];
}

export type Variable = Omit<Json<grafana.VariableModel>, "type" | "query"> &
  (
    | { type: "query"; query: { refId: string; queryType: "infinity"; infinityQuery: Query } }
    | { type: "custom" | "textbox"; query: string }
  );

export interface Dashboard extends Omit<Json<grafana.Dashboard>, "panels" | "templating"> {
  panels: (Panel | Row)[];
  templating: { list: Variable[] };
}
