// Reading what `ridge grafana` writes.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import type { Dashboard, Panel } from "./model";

export const VENDORS = ["amd", "nvidia"] as const;

export interface DataSource {
  uid: string;
  type: string;
  url: string;
  jsonData: { auth_method: string; allowedHosts: string[]; customHealthCheckUrl: string };
  secureJsonData: { bearerToken: string };
}

export interface Compose {
  services: Record<
    "mongo" | "ridge" | "grafana",
    { command?: string[]; environment: Record<string, string>; ports: string[]; volumes?: string[] }
  >;
  secrets: Record<string, { environment: string }>;
}

export function readYaml(path: string): unknown {
  const program = "import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)";
  const options = { input: readFileSync(path), encoding: "utf8" } as const;
  return JSON.parse(execFileSync("python3", ["-c", program], options));
}

export function readDataSource(folder: string): DataSource {
  const file = readYaml(join(folder, "provisioning/datasources/ridge.yaml"));
  return (file as { datasources: [DataSource] }).datasources[0];
}

export function dashboardText(folder: string, vendor: string): string {
  return readFileSync(join(folder, `provisioning/dashboards/ridge/${vendor}.json`), "utf8");
}

export function readDashboard(folder: string, vendor: string): Dashboard {
  return JSON.parse(dashboardText(folder, vendor)) as Dashboard;
}

/** With those of closed rows. */
export function panelsOf(dashboard: Dashboard): Panel[] {
  return dashboard.panels.flatMap((panel) => (panel.type === "row" ? panel.panels : [panel]));
}
