import { type Page, expect } from "@playwright/test";

import { WAYS, card, download, rowsOf, settled, test, type } from "./fixtures";
import { type JsonReport, analyze, first, shows } from "./json_report";
import { startServer } from "./ridge";

/** The speed-up is the report's, and the changes are its changes in its order. */
async function expectComparison(page: Page, json: JsonReport) {
  await settled(page);
  const { speedup, changes } = first(first(json.comparisons).kernels);
  expect(shows(first(await rowsOf(card(page, "Paired kernels")))["Speed-up"], speedup.value)).toBe(
    true,
  );
  const rows = (await rowsOf(card(page, "Largest changes"))).slice(0, 10);
  expect(rows).toHaveLength(10);
  const wrong = rows.filter(
    ({ Baseline, Current }, i) =>
      !shows(Baseline, changes[i]?.baseline ?? NaN) || !shows(Current, changes[i]?.current ?? NaN),
  );
  expect(wrong).toEqual([]);
}

for (const way of WAYS) {
  test(`${way}: a comparison, by panel and normalisation`, async ({
    page,
    folder,
    server,
    visit,
  }) => {
    const paths = ["-p", folder.add("tutorial-0"), "-p", folder.add("tutorial-2")];
    if (way === "file") await visit(folder.html(...paths));
    else await visit(server.url, "workload=tutorial-2&baseline=tutorial-0&tab=compare");
    await expect(page.getByRole("heading", { level: 1 })).toContainText("Faster: GPU time went");
    await expect(page.locator(".account")).toContainText("-176 ms faster: transpose");
    await expectComparison(page, analyze(...paths, "-b", "2"));

    await page.locator("summary", { hasText: "System Speed-of-Light" }).click();
    for (const name of ["L2 Cache and DRAM", "System Speed-of-Light"]) {
      await page.getByRole("checkbox", { name }).click();
      await settled(page);
    }
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "per wave" }).click();
    await expectComparison(page, analyze(...paths, "-b", "17", "-n", "per_wave"));
  });
}

test("each side has filters of its own", async ({ page, folder, open }) => {
  const path = folder.add("tour");
  await open("server", "tour", "tab=compare");
  await page.getByRole("combobox", { name: "Baseline workload" }).selectOption("tour");
  const side = (role: string) =>
    page.getByRole("group", { name: `Filters of the ${role} workload` });
  await type(side("baseline"), "Kernel name", "triad");
  await type(side("baseline"), "Dispatch regex", String.raw`\d\d?`);
  await type(side("current"), "Kernel name", "fma");
  const filters = [
    "-k",
    "triad",
    "-k",
    "fma",
    "--dispatch-regex",
    String.raw`\d\d?`,
    "--dispatch-regex",
    ".*",
  ];
  await expectComparison(page, analyze("-p", path, "-p", path, ...filters, "-b", "2"));
  await expect(page.getByRole("main")).toContainText("34 of 600 launches");
});

test("analyze --gui opens on what its options select", async ({ page, folder, visit }) => {
  const args = [
    "-p",
    folder.add("tutorial-1"),
    "-p",
    folder.add("tutorial-3"),
    "--launches",
    "1-60",
    "-b",
    "16",
    "-n",
    "per_cycle",
  ];
  const server = await startServer("analyze", ...args, "--gui", "0");
  try {
    await visit(server.url);
    await expectComparison(page, analyze(...args));
    await expect(
      page.getByRole("combobox", { name: "Current workload" }).getByRole("option"),
    ).toHaveCount(2);
  } finally {
    await server.stop();
  }
});

test("a kernel's history runs through the workloads that have it", async ({
  page,
  folder,
  server,
  visit,
}) => {
  const names = [0, 1, 2, 3].map((step) => `tutorial-${step}`);
  const medians = new Map(
    names.map((name) => [
      name,
      first(first(analyze("-p", folder.add(name)).workloads).kernels).median_ns,
    ]),
  );
  folder.add("tour");
  await visit(server.url);
  await page.getByRole("link", { name: "tutorial-1" }).click();
  await page.getByRole("link", { name: "History" }).click();
  await settled(page);
  const history = card(page, "Time across workloads");
  const rows = await rowsOf(history);
  expect(rows.map((row) => row.Workload).sort()).toEqual(names);
  expect(rows.filter((row) => !shows(row.Median, medians.get(row.Workload ?? "") ?? NaN))).toEqual(
    [],
  );
  expect(await download(history, "CSV")).toContain(`,100,${medians.get("tutorial-3") ?? NaN},`);
  await history
    .getByRole("row", { name: "tutorial-0" })
    .getByRole("link", { name: "compare" })
    .click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Faster");
});
