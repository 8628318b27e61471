// What the page shows. All of it lives in the address, after the '#'.
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";

import type { Normalization } from "./model";

export const NORMALIZATIONS: Normalization[] = [
  "per_kernel",
  "per_wave",
  "per_cycle",
  "per_second",
];

/** New values for some parameters. An undefined or empty one is removed. */
export type Changes = Record<string, string | number | readonly (string | number)[] | undefined>;

/** The parameters that select dispatches, as the server names them. */
export const FILTERS = [
  "kernel_id",
  "kernel",
  "exclude_kernel",
  "launches",
  "dispatch",
  "dispatch_regex",
  "range",
  "gpu",
  "rank",
  "stream",
  "from",
  "to",
] as const;
export type Filter = (typeof FILTERS)[number];

export type Role = "current" | "baseline";

/** A workload, and which of its dispatches to take. */
export interface Side {
  workload: string;
  filters: Partial<Record<Filter, string[]>>;
  top?: number;
}

/** The server's parameter that holds a filter, or the workload, for one side of a comparison. */
export function serverParameterOf(role: Role, name: Filter | "workload"): string {
  if (role === "current") return name;
  return name === "workload" ? "baseline" : `baseline_${name}`;
}

/** The same in the address, where `from` and `to` are the span of the timeline. */
export function parameterOf(role: Role, name: Filter | "workload"): string {
  return serverParameterOf(role, name).replace(/^(from|to)$/, "filter_$1");
}

/** Changes that remove these parameters. */
export function without(names: readonly string[]): Changes {
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

export const withoutFilters = (role: Role) =>
  without(FILTERS.map((name) => parameterOf(role, name)));

export class View {
  private readonly parameters: URLSearchParams;

  /** `defaults` stand for parameters that the address lacks. */
  constructor(
    hash: string,
    private readonly defaults: Partial<Record<string, string>> = {},
  ) {
    this.parameters = new URLSearchParams(hash.slice(1));
  }

  get(name: string): string | undefined {
    return this.parameters.get(name) ?? this.defaults[name];
  }

  all(name: string): string[] {
    return this.parameters.getAll(name);
  }

  number(name: string): number | undefined {
    const number = parseFloat(this.get(name) ?? "");
    return Number.isFinite(number) ? number : undefined;
  }

  get normalization(): Normalization {
    return NORMALIZATIONS.find((name) => name === this.get("normalization")) ?? "per_kernel";
  }

  side(role: Role = "current"): Side {
    const given = FILTERS.map((name) => [name, this.all(parameterOf(role, name))] as const);
    return {
      workload: this.get(parameterOf(role, "workload")) ?? "",
      filters: Object.fromEntries(given.filter(([, values]) => values.length > 0)),
      top: this.number("top"),
    };
  }

  /** The address of this view after some changes. */
  href(changes: Changes): string {
    const next = new URLSearchParams(this.parameters);
    for (const [name, values] of Object.entries(changes)) {
      next.delete(name);
      for (const value of [values ?? []].flat()) if (value !== "") next.append(name, String(value));
    }
    return `#${next.toString()}`;
  }
}

/** Changes the view, as a step that the browser's Back button undoes. */
export function go(changes: Changes): void {
  location.hash = new View(location.hash).href(changes);
}

/** Changes the view without adding a step. */
export function amend(changes: Changes): void {
  location.replace(new View(location.hash).href(changes));
}

export function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return hash;
}

export const ViewContext = createContext(new View(""));
export const useView = () => useContext(ViewContext);

/** What belongs to one tab, and does not follow the reader to the next. */
export const LEAVE_TAB = without([
  "explain",
  "instance",
  "of",
  "role",
  "event",
  "function",
  "instruction",
]);

/** What has a meaning in one workload only. */
export const LEAVE_WORKLOAD = {
  ...LEAVE_TAB,
  ...withoutFilters("current"),
  ...without(["focus", "page", "from", "to", "follow", "type", "level"]),
};
