// Explanations, pictures, downloads, the keyboard, and what a shared file must not do.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inflateSync } from "node:zlib";

import { expect } from "@playwright/test";

import type { Visit } from "../src/model";
import { type Folder, WAYS, card, download, rowsOf, settled, test } from "./fixtures";
import { first } from "./json_report";

/** A synthetic MI200 workload with a launch of 1 ms for each kernel. */
function addWorkload(
  folder: Folder,
  name: string,
  kernels: string[],
  counters: Record<string, number> = {},
): string {
  const quoted = (text: string) => `"${text.replaceAll('"', '""')}"`;
  const rows = kernels.map((kernel, id) => [
    id,
    quoted(kernel),
    id % 2,
    64,
    64,
    1e7 * (id + 1),
    1e7 * (id + 1) + 1e6,
    ...Object.values(counters),
  ]);
  const headings = [
    "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,Start_Timestamp,End_Timestamp",
    ...Object.keys(counters),
  ];
  folder.write(
    `${name}/sysinfo.csv`,
    readFileSync(join(folder.add("synthetic-mi200"), "sysinfo.csv"), "utf8"),
  );
  return dirname(
    folder.write(
      `${name}/pmc_perf.csv`,
      [headings, ...rows].map((row) => `${row.join(",")}\n`).join(""),
    ),
  );
}

const dataOf = (file: string) =>
  inflateSync(
    Buffer.from(/id="report"[^>]*>([^<]+)/.exec(readFileSync(file, "utf8"))?.[1] ?? "", "base64"),
  ).toString();

for (const way of WAYS) {
  // The fixture's README works these out by hand: `copy` has 30 hits and 70 misses in two launches.
  test(`${way}: a metric is found by name and explained, with the keyboard alone`, async ({
    page,
    folder,
    open,
  }) => {
    folder.add("synthetic-mi200");
    await open(way, "synthetic-mi200", "focus=0");
    await page.keyboard.press("/");
    await page.keyboard.type("l2.hit_rate");
    await page.keyboard.press("Enter");
    await settled(page);
    const panel = page.getByRole("complementary");
    await expect(panel).toContainText("30 percent");
    await expect(panel).toContainText("Share of L2 lookups");
    await expect(panel).toContainText("l2.hits = TCC_HIT_sum");
    expect((await rowsOf(panel)).map(Object.values)).toEqual([
      [expect.stringMatching(/^TCC_HIT_sum.*2 of 2 launches.*pmc_perf.csv/), "15"],
      [expect.stringContaining("TCC_MISS_sum"), "35"],
    ]);
    await page.keyboard.press("Escape");
    await expect(panel).toHaveCount(0);
    await page.goBack();
    await expect(panel).toBeVisible();
  });

  test(`${way}: kernel names are text everywhere`, async ({ page, folder, open }) => {
    const names = [
      "=1+2",
      `</script><script>document.title="x"</script>`,
      `<img src=x onerror=alert(1)>, "a"`,
    ];
    addWorkload(folder, "odd names&=#", names, { SQ_WAVES: 1 });
    await open(way, "odd names&=#");
    await expect(page).toHaveTitle(/Ridge$/);
    const csv = (await download(card(page, "Top kernels"), "CSV")).split("\r\n");
    expect(csv[1]).toMatch(/^0,'=1\+2,33\.3+\d*,1000000,1,/);
    expect(csv[3]).toContain(`,"<img src=x onerror=alert(1)>, ""a""",`);
    await card(page, "Top kernels").getByRole("link").nth(1).click();
    await expect(page.getByRole("main")).toContainText(names[1] ?? "?");
    await page.getByRole("link", { name: "Timeline" }).click();
    await settled(page);
    expect(await download(card(page, "Timeline"), "SVG")).not.toMatch(/<script|<img/);
  });
}

test("loads are marked as well as coloured, and a click explains one", async ({
  page,
  folder,
  open,
}) => {
  folder.add("tour");
  await open("file", "tour");
  const [fma, triad] = await rowsOf(card(page, "Top kernels"));
  expect([fma?.Compute, triad?.Memory, triad?.Compute]).toEqual([
    "≈93%▲▲FP32",
    "≈89%▲DRAM",
    "≈7%issue",
  ]);
  await page.getByRole("button", { name: "89%" }).click();
  await expect(page.getByRole("complementary")).toContainText(
    /of triad.*estimated from \d+ samples.*dram__/,
  );
  await card(page, "Top kernels").getByRole("button", { name: "141 µs" }).click();
  await expect(page.getByRole("complementary")).toContainText("median(duration_ns)");
});

test("the roofline's switches choose its roofs and points", async ({ page, folder, open }) => {
  folder.add("tour");
  await open("file", "tour", "tab=kernel&block=4");
  const roofline = card(page, "Roofline");
  const chart = roofline.locator("svg");
  await expect(chart).toContainText(/DRAM 4\.\d+ TB\/s.*Vector FP32.*fma_loop \(FP32\)/);
  expect(first(await rowsOf(roofline)).Performance).toBe("≈60.9 TFLOP/s");
  await roofline.getByRole("button", { name: "DRAM", exact: true }).click();
  await expect(chart).not.toContainText("DRAM");
  await roofline.getByRole("button", { name: "BF16", exact: true }).click();
  await expect(chart).toContainText("Matrix BF16");
});

test("a saved chart stands alone, in the colours of the theme", async ({ page, folder, open }) => {
  folder.add("tour");
  await page.emulateMedia({ colorScheme: "dark" });
  await open("file", "tour", "tab=kernel&block=3&focus=0");
  const dark = await download(card(page, "Memory Chart"), "SVG");
  // triad reads two arrays of 2^25 floats.
  expect(dark).toMatch(/^<svg xmlns=.*>SMs<.*268 MB.*>DRAM</);
  expect(dark).not.toMatch(/var\(|href/);
  expect(dark).toContain("background:rgb(22, 28, 37)");
  await page.getByRole("button", { name: "Use the light theme" }).click();
  await page.reload();
  expect(await download(card(page, "Memory Chart"), "SVG")).toContain(
    "background:rgb(255, 255, 255)",
  );
});

test("shader engines, CUs and users' panels get tables and pictures", async ({
  page,
  folder,
  visit,
}) => {
  const each = (counter: string, count: number) =>
    Array.from({ length: count }, (_, i) => [`${counter}${i}]`, 10 * (i + 1)] as const);
  const counters = Object.fromEntries([
    ...each("SQ_WAVES[SE", 8),
    ...each("TA_TOTAL_WAVEFRONTS[CU", 104),
  ]);
  const path = addWorkload(folder, "instances", ["k"], { ...counters, SQ_WAVES: 360 });
  const panel = `
    [metric."my.threads"]
    label = "Threads"
    unit = "work-items"
    doc = "Mine."
    formula = "64 * SQ_WAVES"
    [[block]]
    id = 40
    alias = "mine"
    title = "My panel"
    [[table]]
    id = "40.1"
    title = "My table"
    rows = ["my.threads"]`;
  const file = folder.html(
    "-p",
    path,
    "--config-dir",
    dirname(folder.write("panels/mine.toml", panel)),
  );
  await visit(file, "tab=kernel&block=8");
  await card(page, "Wavefronts Started")
    .getByRole("link", { name: "Shader Engine 5: 60 wavefronts" })
    .click();
  await expect(page.getByRole("complementary")).toContainText(/SQ_WAVES\[SE5\].*60/);
  await visit(file, "tab=kernel&block=9");
  await expect(
    card(page, "Vector Memory Instructions").getByRole("link", { name: "CU 103: 1,040" }),
  ).toBeVisible();
  await page.getByRole("link", { name: "My panel" }).click();
  await expect(card(page, "My table")).toContainText("Threads23,040");
});

test("a GPU is chosen by its switch", async ({ page, folder, open }) => {
  addWorkload(folder, "two-gpus", ["even", "odd", "even"], { SQ_WAVES: 1 });
  await open("server", "two-gpus");
  await page.getByRole("group", { name: "GPUs" }).getByRole("button", { name: "1" }).click();
  await settled(page);
  expect((await rowsOf(card(page, "Dispatches"))).map((row) => row.Kernel)).toEqual(["odd"]);
});

test("a GPU of another kind brings its own kernels", async ({ page, folder, open }) => {
  const agents = ["Node_Id,Logical_Node_Id,Agent_Type,Name", "1,1,GPU,gfx942", "2,2,GPU,gfx90a"];
  const launches = [
    "Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp",
    ...["Agent 1,1,usual,100,200", "Agent 1,2,usual,300,400", "Agent 2,3,rare,500,900"],
  ];
  folder.write("two-kinds/1_agent_info.csv", `${agents.join("\n")}\n`);
  folder.write("two-kinds/1_kernel_trace.csv", `${launches.join("\n")}\n`);
  await open("server", "two-kinds/1_kernel_trace.csv", "gpu=2&tab=kernel&explain=l2.hit_rate");
  await expect(page.getByRole("complementary")).toContainText("l2.hit_rate of rare in");
  await page.getByText("Every kernel").click();
  await expect(page.getByRole("group", { name: "Kernels" })).toHaveText("rare");
});

test("in a history, a kernel's namesake does not stand in for it", async ({ folder, server }) => {
  const [single, double] = ["void g<float>(int)", "void g<double>(int)"];
  const renamed = "void g<float, 2>(int)";
  const workloads = {
    both: [single, double],
    "double-only": [double],
    renamed: [double, renamed],
    "renamed-only": [renamed], // It could be either.
  };
  for (const [name, kernels] of Object.entries(workloads))
    addWorkload(folder, `namesakes/${name}`, kernels, { SQ_WAVES: 1 });
  const route = "/api/history?workload=namesakes/both&kernel_id=0&match=namesakes/";
  const visits = (await (await server.get(route)).json()) as Visit[];
  expect(Object.fromEntries(visits.map((visit) => [visit.workload, visit.kernel?.name]))).toEqual({
    "namesakes/both": single,
    "namesakes/renamed": renamed,
  });
});

test("a file holds nothing private unless it is asked to", ({ folder }) => {
  const path = folder.add("synthetic-mi200");
  expect(dataOf(folder.html("-p", path))).not.toMatch(/node7|--size 1024|ridge-test-/);
  expect(dataOf(folder.html("-p", path, "--with-private"))).toMatch(/--size 1024.*node7/);
});
