// The JSON API, and whom and what the server refuses.
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { type RequestOptions, request } from "node:http";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { test } from "./fixtures";
import { type JsonReport, analyze, first } from "./json_report";
import { ROOT, type Server, ridge, startServer } from "./ridge";

/** Unlike fetch, this sends the path and the Host header just as they are given. */
function statusOf(
  { url }: Server,
  options: RequestOptions,
  body?: string,
): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    request({ host: url.hostname, port: url.port, ...options }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on("error", reject)
      .end(body);
  });
}

const idsOf = async (server: Server) =>
  ((await (await server.get("/api/workloads")).json()) as { id: string }[]).map(({ id }) => id);

test("/api/report is the JSON of analyze", async ({ folder, server }) => {
  const paths = ["-p", folder.add("tutorial-0"), "-p", folder.add("tutorial-1")];
  const response = await server.get(
    "/api/report?baseline=tutorial-0&baseline_launches=1-50&workload=tutorial-1&launches=51-&block=2,l2&normalization=per_wave",
  );
  const json = analyze(
    ...paths,
    "--launches",
    "1-50",
    "--launches",
    "51-",
    "-b",
    "2",
    "l2",
    "-n",
    "per_wave",
  );
  // The server calls workloads by their ids.
  const workloads = json.workloads.map((workload, i) => ({ ...workload, name: `tutorial-${i}` }));
  expect(await response.json()).toEqual({ ...json, workloads });
});

test("every request needs the token and a known Host", async ({ server }) => {
  expect(server.url.href).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}$/);
  const path = `/api/workloads?token=${server.token}`;
  expect(await statusOf(server, { path })).toBe(200);
  expect(await statusOf(server, { path, headers: { Host: "localhost:9" } })).toBe(200);
  expect(await statusOf(server, { path, headers: { Host: "localhost.example.org" } })).toBe(403);
  expect(await statusOf(server, { path: "/" })).toBe(401);
  expect(await statusOf(server, { path: `/api/workloads?token=${"0".repeat(32)}` })).toBe(401);
});

test("a deployment has its own token and host names", async ({ folder }) => {
  const file = join(folder.scratch, "token");
  writeFileSync(file, "\uFEFFa-lasting-token-of-ours\r\n");
  const server = await startServer(
    "serve",
    folder.path,
    "--port",
    "0",
    "--token-file",
    file,
    "--allowed-host",
    "Ridge.example.org",
  );
  try {
    expect(server.url.href).not.toContain("lasting");
    const asking = (Host: string) => ({
      path: "/api/workloads",
      headers: { Host, Authorization: "Bearer a-lasting-token-of-ours" },
    });
    expect(await statusOf(server, asking("ridge.example.org:443"))).toBe(200);
    expect(await statusOf(server, asking("other.example.org"))).toBe(403);
    expect(() => ridge("serve", folder.path, "--port", server.url.port)).toThrow(/is in use/);
  } finally {
    await server.stop();
  }
  expect(() => ridge("serve", folder.path, "--address", "0.0.0.0")).toThrow(/needs --token-file/);
  writeFileSync(file, "short");
  expect(() => ridge("serve", folder.path, "--token-file", file)).toThrow(/16 to 1024/);
  expect(() => ridge("serve", join(folder.scratch, "absent"))).toThrow(/absent/);
});

test("bad requests get a 4xx that names the cause", async ({ folder, server }) => {
  folder.add("tour");
  const cases: [string, number, string][] = [
    ["/api/nothing", 404, "no such route"],
    ["/api/report", 400, "workload is required"],
    ["/api/report?workload=nothing", 404, "no workload 'nothing'"],
    ["/api/report?workload=tour&kernels=triad", 400, "no parameter 'kernels'"],
    ["/api/report?workload=tour&top=-1", 400, "from 0 to 1000"],
    ["/api/report?workload=tour&normalization=per_day", 400, "per_wave"],
    ["/api/report?workload=tour&block=nothing", 400, "no block"],
    ["/api/report?workload=tour&dispatch_regex=(", 400, "missing closing parenthesis"],
    [
      `/api/report?workload=tour&dispatch_regex=${encodeURIComponent("((1{100}){100}){100}")}`,
      400,
      "too large",
    ],
    [`/api/report?workload=tour&kernel=${"k".repeat(5000)}`, 400, "4096 characters"],
    ["/api/report?workload=tour&kernel=%FF%00", 422, "no kernel matches"],
    ["/api/report?workload=tour&kernel_id=3", 422, "no launch"],
    ["/api/page/inputs?workload=tour&metric=nothing", 400, "no metric"],
    ["/api/timeline/window?workload=tour&start_ns=0&end_ns=9&pixels=9999", 400, "pixels"],
  ];
  for (const [route, status, cause] of cases) {
    const response = await server.get(route);
    expect([response.status, await response.json()], route).toEqual([
      status,
      { error: expect.stringContaining(cause) as unknown },
    ]);
  }
  const path = `/api/workloads?token=${server.token}`;
  expect(await statusOf(server, { path, method: "DELETE" })).toBe(405);
  expect(await statusOf(server, { path, method: "POST" }, "a body")).toBe(413);
  expect([400, 413]).toContain(
    await statusOf(server, { path, headers: { Padding: "x".repeat(70_000) } }),
  );
});

test("nothing outside the folder is served", async ({ folder, server }) => {
  const outside = join(folder.scratch, "outside");
  cpSync(join(ROOT, "tests/fixtures/synthetic-mi200"), outside, { recursive: true });
  symlinkSync(outside, join(folder.path, "linked"));
  mkdirSync(join(folder.path, "leaky"));
  for (const name of ["sysinfo.csv", "pmc_perf.csv"])
    symlinkSync(join(outside, name), join(folder.path, "leaky", name));

  expect(await idsOf(server)).not.toContain("linked");
  for (const [workload, status] of Object.entries({
    "../outside": 404,
    [outside]: 404,
    linked: 404,
    leaky: 403,
  })) {
    for (const route of ["report", "timeline/tracks"]) {
      expect((await server.get(`/api/${route}?workload=${workload}`)).status, workload).toBe(
        status,
      );
    }
  }
  expect(await statusOf(server, { path: `/../outside/sysinfo.csv?token=${server.token}` })).toBe(
    404,
  );
});

test("the ranks of a job are one workload, and a changed workload is read again", async ({
  folder,
  server,
}) => {
  const original = folder.add("synthetic-mi200");
  for (const rank of ["rank0", "rank1"])
    cpSync(original, join(folder.path, "runs/job", rank), { recursive: true });
  expect((await idsOf(server)).filter((id) => id.startsWith("runs"))).toEqual(["runs/job"]);
  const report = async () =>
    first(
      ((await (await server.get("/api/report?workload=runs/job&block=0")).json()) as JsonReport)
        .workloads,
    );
  expect((await report()).dispatch_count).toBe(6);
  for (const name of ["pmc_perf.csv", "timestamps.csv", "SQ_INST_LEVEL_VMEM.csv"]) {
    folder.write(
      `runs/job/rank1/${name}`,
      readFileSync(join(original, name), "utf8").replaceAll("copy", "moved"),
    );
  }
  expect((await report()).kernels.map(({ label }) => label)).toContain("moved");
});

test("fifty clients at once each get their own answer", async ({ folder, server }) => {
  folder.add("tour");
  const counts = Array.from({ length: 50 }, (_, client) => client + 1);
  const ask = async (count: number) => {
    const response = await server.get(`/api/report?workload=tour&block=2&dispatch=1-${count}`);
    return first(((await response.json()) as JsonReport).workloads).dispatch_count;
  };
  expect(await Promise.all(counts.map(ask))).toEqual(counts);
});
