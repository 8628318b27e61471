// A stand-in for Grafana and Infinity, as far as they turn a dashboard into requests and the answers
// into fields. It follows the source of @grafana/scenes and of Infinity 3.11.
import { get } from "node:http";
import { json } from "node:stream/consumers";

import { expect } from "@playwright/test";

import type { Dashboard, Panel, Query, Variable } from "./model";
import { type DataSource, panelsOf } from "./output";

export const ALL = "$__all";

export type Value = string | string[];
/** A query's rows, by the names that its columns give. An unanswered field is undefined. */
export type Rows = Record<string, string | number | null | undefined>[];

export interface Option {
  text: string;
  value: string;
}

/** The provisioned data source, whose host name leads to a port on loopback. */
export interface Link {
  source: DataSource;
  port: string;
  token: string;
}

const REFERENCE = /\$(\w+)|\$\{(\w+)(?::(\w+))?\}/g;

function percentEncode(text: string): string {
  const hex = (c: string) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(text).replace(/[!'()*]/g, hex);
}

function format(value: Value, name = "glob"): string {
  const items = [value].flat().join(",");
  if (name === "csv") return items;
  if (name === "percentencode") return percentEncode(Array.isArray(value) ? `{${items}}` : value);
  if (name === "glob") return Array.isArray(value) && value.length > 1 ? `{${items}}` : items;
  throw new Error(`the format ${name} is not modelled`);
}

function customOptions(query: string): Option[] {
  return query.split(/(?<!\\),/).map((item) => {
    const [text = "", value = text] = item.replaceAll("\\,", ",").split(" : ");
    return { text, value };
  });
}

export async function request(link: Link, address: string): Promise<unknown> {
  const isAllowed = link.source.jsonData.allowedHosts.some((host) => address.startsWith(host));
  if (!isAllowed) throw new Error(`Infinity would not ask ${address}`);
  const url = new URL(address);
  // Infinity decodes the parameters and encodes them again, with + for a space.
  const path = `${url.pathname}?${url.searchParams.toString()}`;
  const headers = { Host: url.host, Authorization: `Bearer ${link.token}` };
  return new Promise((resolve, reject) => {
    get({ host: "127.0.0.1", port: link.port, path, headers }, (response) => {
      json(response).then((body) => {
        if (response.statusCode === 200) resolve(body);
        else reject(new Error(`${path}: ${response.statusCode ?? 0} ${JSON.stringify(body)}`));
      }, reject);
    }).on("error", reject);
  });
}

/** A dashboard that someone has opened. */
export class Session {
  readonly options = new Map<string, Option[]>();
  private readonly values = new Map<string, Value>();

  private constructor(
    private readonly link: Link,
    readonly dashboard: Dashboard,
  ) {}

  /** Loads the variables in order. `picks` names options by their text, or is typed in. */
  static async open(link: Link, dashboard: Dashboard, picks: Record<string, Value>) {
    const session = new Session(link, dashboard);
    for (const variable of dashboard.templating.list) {
      await session.load(variable, picks[variable.name]);
    }
    expect([...session.values.keys()]).toEqual(expect.arrayContaining(Object.keys(picks)));
    return session;
  }

  /** The rows of each query, for each repetition of the panel. */
  async run(panel: Panel): Promise<Rows[]> {
    const { source } = this.link;
    expect(panel.datasource).toEqual({ type: source.type, uid: source.uid });
    const { repeat } = panel;
    const scopes = repeat ? [this.valueOf(repeat)].flat().map((v) => ({ [repeat]: v })) : [{}];
    return Promise.all(scopes.flatMap((scope) => panel.targets.map((q) => this.ask(q, scope))));
  }

  /** The same for the first panel with that title, all in one list. */
  async rows(title: string): Promise<Rows> {
    const panel = panelsOf(this.dashboard).find((each) => each.title === title);
    if (!panel) throw new Error(`no panel is called ${title}`);
    return (await this.run(panel)).flat();
  }

  private async load(variable: Variable, pick: Value | undefined): Promise<void> {
    if (variable.type === "textbox") {
      this.values.set(variable.name, pick ?? variable.query);
      return;
    }
    const options =
      variable.type === "query"
        ? (await this.ask(variable.query.infinityQuery, {})).map((row) => ({
            text: String(row.__text),
            value: String(row.__value),
          }))
        : customOptions(variable.query);
    expect(options.length, variable.name).toBeGreaterThan(0);
    this.options.set(variable.name, options);

    const valueOf = (text: string) => {
      const option = options.find((each) => each.text === text);
      if (!option && text !== ALL) throw new Error(`${variable.name} does not offer ${text}`);
      return option?.value ?? ALL;
    };
    const initial = variable.current?.value ?? options[0]?.value ?? "";
    const chosen = pick === undefined ? [initial].flat() : [pick].flat().map(valueOf);
    this.values.set(variable.name, variable.multi ? chosen : (chosen[0] ?? ""));
  }

  private valueOf(name: string): Value {
    const value = this.values.get(name);
    if (value === undefined) throw new Error(`$${name} is used before it is loaded`);
    if (value[0] !== ALL) return value;
    const { allValue } = this.dashboard.templating.list.find((each) => each.name === name) ?? {};
    // An empty one counts as none.
    if (allValue) return allValue;
    return (this.options.get(name) ?? []).map((option) => option.value);
  }

  private async ask(query: Query, scope: Record<string, string>): Promise<Rows> {
    const url = query.url.replace(REFERENCE, (_, bare?: string, braced?: string, how?: string) => {
      const name = bare ?? braced ?? "";
      return format(scope[name] ?? this.valueOf(name), how);
    });
    const body = (await request(this.link, this.link.source.url + url)) as Rows;
    return body.map((row) => {
      const cells = query.columns.map(({ selector, text, type }) => {
        const value = row[selector];
        // Any other character would make the selector a path.
        const isSound = /^\w+$/.test(selector) && (value == null || typeof value === type);
        if (!isSound) throw new Error(`${url}: ${selector} is no ${type}`);
        return [text, value] as const;
      });
      return Object.fromEntries(cells);
    });
  }
}
