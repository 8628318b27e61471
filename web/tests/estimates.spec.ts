// Figures that were not measured say so, on the page and in Grafana's rows.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { type Folder, WAYS, card, download, rowsOf, test } from "./fixtures";

/** Synthetic: the longer of two copies, which takes 20 of their 30 µs, lacks its L2 hits. */
function addGapped(folder: Folder): void {
  const original = folder.add("synthetic-mi200");
  cpSync(original, join(folder.path, "gapped"), { recursive: true });
  const counters = readFileSync(join(original, "pmc_perf.csv"), "utf8");
  folder.write("gapped/pmc_perf.csv", counters.replace("0x7e00,0,60", "0x7e00,,60"));
}

for (const way of WAYS) {
  test(`${way}: a metric gives the share that it rests on`, async ({ page, folder, open }) => {
    addGapped(folder);
    await open(way, "gapped", "tab=kernel&focus=0&block=2");
    const table = page.locator('[data-table="2.1"]');
    const rows = await rowsOf(table);
    expect(rows.find(({ Metric }) => Metric === "L2 Cache Hit Rate")?.Avg).toBe("≈75 (33%)");
    expect(await download(table, "CSV")).toContain("50% of the launches and 33% of the time");
  });
}

test("the kernel picker marks an estimated share", async ({ page, folder, open }) => {
  folder.add("tour");
  await open("file", "tour", "tab=kernel");
  await expect(page.getByLabel("Kernel").first()).toContainText(/fma_loop \(≈4\d\.\d%\)/);
});

test("a comparison gives each side's share", async ({ page, folder, visit }) => {
  addGapped(folder);
  const paths = ["synthetic-mi200", "gapped"].flatMap((name) => ["-p", join(folder.path, name)]);
  await visit(folder.html(...paths, "-k", "copy", "-b", "2"), "tab=compare");
  const rows = await rowsOf(card(page, "Largest changes"));
  const hits = rows.find(({ Metric }) => Metric?.includes("L2 Cache Hit Rate"));
  expect(hits?.Current).toBe("≈75 (33%)");
  expect(hits?.Baseline).toMatch(/^[\d.]+$/);
});

test("a channel's bar in Grafana says that it is an estimate", async ({ folder, server }) => {
  const system = readFileSync(join(folder.add("synthetic-mi200"), "sysinfo.csv"), "utf8");
  folder.write("channels/sysinfo.csv", system);
  const counters = Array.from({ length: 32 }, (_, i) => `TCC_HIT[${i}],TCC_MISS[${i}]`).join();
  const rest = ",1".repeat(63);
  folder.write(
    "channels/pmc_perf.csv",
    `Dispatch_ID,Kernel_Name,GPU_ID,Start_Timestamp,End_Timestamp,${counters}\n` +
      `0,k,0,1000,2000,1${rest}\n1,k,0,3000,6000,${rest}\n`,
  );
  const reply = await server.get("/api/grafana/instances?workload=channels&table=18.2");
  expect(((await reply.json()) as unknown[]).slice(0, 2)).toMatchObject([
    { instance: "0", caption: "0, estimate (25%)" },
    { instance: "1", caption: "1" },
  ]);
});

test("a range that never ended is a lower bound", async ({ page, folder, open }) => {
  const event = { name: "loop", pid: 1, tid: 1 };
  const traceEvents = [
    { ...event, ph: "X", ts: 0, dur: 100 },
    { ...event, ph: "B", ts: 100 },
    { ...event, ph: "i", ts: 300 },
  ];
  folder.write("endless/trace.json", JSON.stringify({ traceEvents }));
  await open("file", "endless", "tab=overview");
  expect(await rowsOf(card(page, "Ranges"))).toMatchObject([
    { Count: "2", Time: ">300 µs", Longest: "100 µs", Unfinished: "1" },
  ]);
});

test("Grafana's rows name their estimates", async ({ folder, server }) => {
  addGapped(folder);
  folder.add("tour");
  const rows = async (route: string) =>
    (await (await server.get(`/api/grafana/${route}`)).json()) as unknown[];
  const row = (fields: Record<string, unknown>) => expect.objectContaining(fields) as unknown;
  const copies = "workload=gapped&kernel=copy&table=2.1";
  expect(await rows(`metrics?${copies}`)).toContainEqual(
    row({
      name: "l2.hit_rate",
      note: "estimated from 1 sample, describing 50% of the launches and 33% of the time",
    }),
  );
  expect(await rows(`loads?${copies}`)).toContainEqual(
    row({ caption: "L2 Cache Hit Rate, estimate (33%)", percent: 75 }),
  );
  expect(await rows("top-kernels?workload=gapped")).toMatchObject([
    { estimated: null },
    { estimated: null },
  ]);
  expect(await rows("top-kernels?workload=tour")).toContainEqual(
    row({ estimated: "Sum(ns) (100%), Mean(ns), Pct" }),
  );
  expect(await rows("points?workload=tour")).toContainEqual(
    row({ estimated: expect.stringContaining("GOP/s (100%)") as unknown }),
  );
});
