// The dashboards against a live server that has the options of the Compose file.
import { randomBytes } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { expect, test } from "@playwright/test";

import { ridge, ROOT, type Server, SHARED, startServer } from "../tests/ridge";
import type { Panel } from "./model";
import { type Compose, panelsOf, readDashboard, readDataSource, readYaml } from "./output";
import { ALL, type Link, request, type Rows, Session, type Value } from "./session";

const HAS_SHARED = existsSync(join(SHARED, "workloads"));
const AMD_WORKLOADS = ["vcopy-mi200", "vcopy-mi350", "vcopy-mi300x-no-times", "two-gemms-mi210"];
const AWKWARD = "synthetic & co #1+$top";

const OWN_PANEL = `
[metric."my.miss_share"]
label = "Miss share"
unit = "percent"
doc = "Share of L2 lookups that miss."
formula.all = "100 - l2.hit_rate"

[[block]]
id = 40
alias = "mine"
title = "Mine, and mine alone"

[[table]]
id = "40.1"
title = "Misses"
rows = ["my.miss_share"]
`;

let folder: string;
let server: Server;
let link: Link;

const workload = (name: string) => join(folder, "workloads", name);

test.beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "ridge-grafana-"));
  const copy = (from: string, name: string) => cpSync(from, workload(name), { recursive: true });
  copy(join(ROOT, "tests/fixtures/synthetic-mi200"), AWKWARD);
  for (const name of ["tour", "triad"]) copy(join(ROOT, "examples/workloads", name), name);
  for (const name of HAS_SHARED ? AMD_WORKLOADS : []) {
    copy(join(SHARED, "workloads", name), name);
  }
  mkdirSync(join(folder, "panels"));
  writeFileSync(join(folder, "panels/mine.toml"), OWN_PANEL);
  ridge("grafana", "-o", folder, "--config-dir", join(folder, "panels"));

  const token = randomBytes(16).toString("hex");
  writeFileSync(join(folder, "token"), token);
  const here: Record<string, string> = {
    "db:": join(folder, "workloads"),
    "0.0.0.0": "127.0.0.1",
    "8050": "0",
    "/run/secrets/token": join(folder, "token"),
    "/opt/ridge/catalog": join(folder, "image/catalog"),
  };
  const { command = [] } = (readYaml(join(folder, "compose.yaml")) as Compose).services.ridge;
  server = await startServer(...command.map((word) => here[word] ?? word));
  link = { source: readDataSource(folder), port: server.url.port, token };
});

test.afterAll(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

function open(vendor: string, picks: Record<string, Value>): Promise<Session> {
  return Session.open(link, readDashboard(folder, vendor), picks);
}

/** The fields that a panel's options, overrides and transformations name. */
function fieldsDrawnBy(panel: Panel): string[] {
  const names = panel.fieldConfig.overrides.map((override) => override.matcher.options);
  for (const step of panel.transformations ?? []) {
    names.push(
      ...(step.id === "organize" ? Object.keys(step.options.indexByName) : step.options.fields),
    );
  }
  if (panel.type === "barchart") names.push(panel.options.xField ?? "");
  if (panel.type === "bargauge") names.push(panel.options.reduceOptions.fields ?? "");
  if (panel.type === "xychart") names.push(...panel.options.series.map((s) => s.x.matcher.options));
  if (panel.type === "canvas") {
    const configs = panel.options.root.elements.map((element) => element.config);
    names.push(
      ...configs.flatMap(({ text, color }) => [text.field ?? [], color.field ?? []].flat()),
    );
  }
  return names;
}

/** Runs every panel in each session. Returns the fields that never came, as "panel: field". */
async function unansweredFields(sessions: Session[]): Promise<string[]> {
  const unanswered: string[] = [];
  for (const panel of panelsOf((sessions[0] as Session).dashboard)) {
    const rows: Rows = [];
    for (const session of sessions) rows.push(...(await session.run(panel)).flat());
    const queried = panel.targets.flatMap((query) => query.columns.map((column) => column.text));
    for (const field of new Set([...queried, ...fieldsDrawnBy(panel)])) {
      if (rows.every((row) => row[field] === undefined))
        unanswered.push(`${panel.title}: ${field}`);
    }
  }
  return unanswered;
}

interface Report {
  workloads: [{ metrics: { id: string; values: Record<string, number> }[] }];
}

/** Every number in the tables of a session is that of `ridge analyze` with these options. */
async function expectNumbersOf(session: Session, ...options: string[]): Promise<void> {
  const json = [
    "--config-dir",
    join(folder, "panels"),
    "--output-format",
    "json",
    "--output-name",
    "-",
  ];
  const { metrics } = (JSON.parse(ridge("analyze", ...json, ...options)) as Report).workloads[0];
  const shown: Rows = [];
  for (const { title } of panelsOf(session.dashboard)) {
    if (/^\d+\.\d+ /.test(title))
      shown.push(...(await session.rows(title)).filter((row) => row.Id));
  }
  const expected = metrics.filter((metric) => !metric.id.startsWith("90."));
  expect(expected.length).toBeGreaterThan(300);
  expect(shown.map((row) => [row.Id, row.Avg])).toEqual(
    expected.map((m) => [m.id, m.values.avg ?? null]),
  );
}

test("every panel of the NVIDIA dashboard finds its fields", async () => {
  const session = await open("nvidia", { workload: "tour", baseline: "triad", compare: ALL });
  expect(await unansweredFields([session])).toEqual([]);
  expect(await session.rows("Memory Chart")).toMatchObject([{ cu_cu_count: "132" }]);
});

test("every panel of the AMD dashboard finds its fields", async () => {
  test.skip(!HAS_SHARED, `no reference data at ${SHARED}`);
  const sessions = [
    await open("amd", { workload: "vcopy-mi200", baseline: "vcopy-mi350", compare: ALL }),
    await open("amd", { workload: "vcopy-mi350", baseline: "tour", compare: ALL }),
    await open("amd", { workload: "vcopy-mi300x-no-times", baseline: AWKWARD }),
    await open("amd", { workload: "two-gemms-mi210", baseline: "vcopy-mi200" }),
  ];
  expect(await unansweredFields(sessions)).toEqual([]);
  await expectNumbersOf(sessions[0] as Session, "-p", workload("vcopy-mi200"));
  const channels = await sessions[0]?.rows("L2 Cache Hit Rate by channel");
  expect(channels).toHaveLength(32);
  expect(channels?.[0]?.["L2 Cache Hit Rate"]).toBeCloseTo(34.96, 2);
});

test("the variables choose what the command line's options do", async () => {
  const regex = String.raw`(1[7-9]|[23]\d|4[0-8])`;
  const session = await open("nvidia", {
    workload: "tour",
    gpu: "0 H200",
    kernel_id: ["triad", "transpose_tiled"],
    normalization: "per wave",
    top: "5",
    baseline: "tour",
    baseline_dispatch_regex: regex,
  });
  const kernels = ["-k", "triad", "transpose_tiled"];
  await expectNumbersOf(session, "-p", workload("tour"), ...kernels, "-n", "per_wave");
  expect(await session.rows("Top Kernels")).toMatchObject([{ Kernel: "triad" }, { Count: 200 }]);
  expect(await session.rows("Top Dispatches")).toHaveLength(5);
  expect(await session.rows("Dispatches")).toHaveLength(400);
  const ids = (await session.rows("Dispatches of the Baseline")).map((row) => row.Dispatch);
  expect(ids).toEqual(Array.from({ length: 32 }, (_, i) => 17 + i));
});

// The fixture's README works these values out by hand.
test("each side has its own filters, and users' panels are there", async () => {
  const session = await open("amd", {
    workload: AWKWARD,
    dispatch_regex: "0+|2",
    baseline: AWKWARD,
    baseline_kernel_id: "gemm",
    compare: ["17. L2 Cache", "40. Mine, and mine alone"],
  });
  expect(await session.rows("40.1 Misses")).toMatchObject([{ Metric: "Miss share", Percent: 70 }]);
  const changes = await session.rows("Changes in ${compare:text}");
  expect(changes.at(-1)).toMatchObject({ Baseline: 10, Current: 70, Change: 60, "Change %": 600 });
  expect(await session.rows("Paired Kernels")).toMatchObject([
    { "Baseline Kernel": "gemm", Kernel: "copy", Baseline: 100_000, Current: 15_000 },
  ]);
  expect(await session.rows("Kernel Time Histogram")).toEqual([
    { Time: "10.0 us to 20.0 us", Launches: 1 },
    { Time: "20.0 us to 50.0 us", Launches: 1 },
  ]);
  expect((await session.rows("2.1 System Speed-of-Light"))[0]).toMatchObject({
    Avg: null,
    Note: "not collected",
  });
});

test("findings and pairs say what their estimates rest on", async () => {
  const session = await open("nvidia", { workload: "tour", baseline: "tour" });
  for (const title of ["Findings", "Paired Kernels"]) {
    const rows = await session.rows(title);
    expect(rows.length).toBeGreaterThan(0);
    expect(rows.map((row) => row.Estimated)).not.toContain(undefined);
  }
  const estimates = (await session.rows("Findings")).map((row) => row.Estimated);
  expect(estimates).toContainEqual(expect.stringContaining("estimate"));
});

test("the roofline has the report's points under its roofs", async () => {
  const session = await open("nvidia", { workload: "triad" });
  const [point] = await session.rows("Roofline Points");
  const rows = await session.rows("Roofline");
  const mark = rows.find((row) => row.Level === "DRAM");
  expect(mark?.["Operations per byte"]).toBeCloseTo(Number(point?.["HBM OP/B"]), 9);
  expect(mark?.["Kernels at"]).toBeCloseTo(Number(point?.["GOP/s"]), 6);
  const roof = rows.filter((row) => String(row.Name).startsWith("DRAM"));
  expect(roof).toHaveLength(2);
  for (const end of roof) {
    expect(Number(end.Roof) / Number(end["Operations per byte"])).toBeCloseTo(4708.7, 1);
  }
});

test("the memory chart's arrows join its boxes from left to right", () => {
  const canvas = panelsOf(readDashboard(folder, "amd")).find((panel) => panel.type === "canvas");
  const elements = canvas?.options.root.elements ?? [];
  expect(new Set(elements.map((element) => element.name)).size).toBe(elements.length);
  const arrows = elements.flatMap(({ name, placement, connections = [] }) =>
    connections.map(({ source, target, targetName }) => {
      const other = elements.find((element) => element.name === targetName)?.placement;
      const height = ({ top = NaN, height = NaN } = {}, y = 0) => top + (height * (1 - y)) / 2;
      expect(height(other, target.y)).toBeCloseTo(height(placement, source.y));
      expect(Math.max(Math.abs(source.y), Math.abs(target.y))).toBeLessThan(1);
      return `${name}>${targetName ?? ""}`;
    }),
  );
  expect(arrows.sort().join(" ")).toBe(
    "cu>instruction cu>l1 cu>lds cu>scalar instruction>l2 l1>l2 l2>memory scalar>l2",
  );
});

test("a mistake is explained on the dashboard", async () => {
  const message = async (picks: Record<string, Value>) =>
    JSON.stringify(await (await open("amd", picks)).rows("Selection"));
  expect(await message({ workload: AWKWARD, dispatch_regex: "(" })).toContain(
    "missing closing parenthesis",
  );
  expect(await message({ workload: AWKWARD, dispatch_regex: "99" })).toContain("from 0 to 2");
  expect(await message({ workload: "tour" })).toContain("Open the NVIDIA dashboard");
  const misplaced = await (
    await open("amd", { workload: "tour" })
  ).rows("17.2 L2 - Fabric Interface");
  expect(misplaced).toMatchObject([{ Metric: expect.stringContaining("NVIDIA"), Avg: null }]);
});

test("the server answers the data source's health check, and only with its token", async () => {
  const { customHealthCheckUrl } = link.source.jsonData;
  expect(await request(link, customHealthCheckUrl)).toContainEqual(
    expect.objectContaining({ id: "tour" }),
  );
  await expect(request({ ...link, token: "wrong" }, customHealthCheckUrl)).rejects.toThrow(/401/);
});
