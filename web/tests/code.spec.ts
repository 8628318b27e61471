// The recorded kernel of tests/gpu/slow_line.cu, whose line marked "planted" takes nearly every sample.
import { join } from "node:path";

import { type Page, expect } from "@playwright/test";

import { card, settled, test } from "./fixtures";
import { ROOT, startServer } from "./ridge";

const WORKLOAD = "slow-line";
const SOURCES = join(ROOT, "tests/gpu");

const chosen = (page: Page, pane: string) =>
  page.getByRole("listbox", { name: pane }).getByRole("option", { selected: true });

async function expectPlantedLine(page: Page) {
  await expect(card(page, "Findings in the code")).toContainText(/slow_line.cu:15.*1 full wait/);
  await expect(chosen(page, "Source")).toContainText(/^99\.\d%.*●.*\/\/ planted/);
  await expect(chosen(page, "Assembly")).toContainText(/^99\.\d%.*●.*LDG/);
}

test("a file has source text only if it is asked to", async ({ page, folder, visit }) => {
  const args = ["-p", folder.add(WORKLOAD), "--source-dir", SOURCES];
  await visit(folder.html(...args), "tab=code");
  await expect(chosen(page, "Assembly")).toContainText("LDG");
  await expect(page.getByRole("main")).not.toContainText(/planted|\/slow_line/);
  await expect(page.getByRole("main")).toContainText("--with-private");

  await visit(folder.html(...args, "--with-private"), "tab=code");
  await expectPlantedLine(page);
  await page.getByRole("listbox", { name: "Source" }).press("ArrowDown");
  await settled(page);
  await expect(chosen(page, "Source")).toContainText("sum = sum * 0.5f + value;");
  await expect(chosen(page, "Assembly")).toContainText("FFMA");
  await expect(card(page, "Source and assembly")).toContainText("long scoreboard");
});

test("the server shows source from --source-dir alone", async ({ page, folder, open, visit }) => {
  const path = folder.add(WORKLOAD);
  await open("server", WORKLOAD, "tab=code");
  await expect(page.getByRole("main")).toContainText("start the server with --source-dir");
  const server = await startServer("serve", path, "--port", "0", "--source-dir", SOURCES);
  try {
    await visit(server.url, "tab=code");
    await expectPlantedLine(page);
  } finally {
    await server.stop();
  }
});
