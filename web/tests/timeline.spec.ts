import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

import { type Page, expect } from "@playwright/test";

import { WAYS, card, download, rowsOf, settled, test } from "./fixtures";
import { BUILD, RIDGE } from "./ridge";

const spanOf = (page: Page) => {
  const view = new URLSearchParams(new URL(page.url()).hash.slice(1));
  return {
    from: Number(view.get("from")),
    length: Number(view.get("to")) - Number(view.get("from")),
  };
};

for (const way of WAYS) {
  test(`${way}: a click on a kernel opens its metrics`, async ({ page, folder, open }) => {
    folder.add("tour");
    await open(way, "tour", "tab=timeline");
    await page.keyboard.press(".");
    await expect(card(page, "Chosen event")).toContainText("triad");
    await page.keyboard.press("f");
    await expect.poll(() => spanOf(page).length).toBeGreaterThan(0);
    await settled(page);
    expect(await download(card(page, "Timeline"), "SVG")).toContain(">≈triad<");

    // The launch fills a third of the view, at the start of the run. Below the tracks is nothing.
    const canvas = page.getByRole("application");
    await canvas.click({ position: { x: 700, y: 10 } });
    await expect(card(page, "Chosen event")).toHaveCount(0);
    await canvas.click({ position: { x: 300, y: 68 } });
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("triad");
    await expect(card(page, "Speed-of-Light")).toContainText("DRAM Bandwidth");
  });

  test(`${way}: a trace has its wall time, and zooms and pans`, async ({ page, folder, open }) => {
    execFileSync(join(BUILD, "bench/synthetic_trace"), [
      join(folder.path, `trace-${way}`),
      "20000",
    ]);
    await open(way, `trace-${way}`);
    expect((await rowsOf(card(page, "GPU Time"))).map((row) => row["GPU time"])).toContain(
      "kernels",
    );
    await page.keyboard.press("4");
    await expect(card(page, "Timeline")).toContainText("20,000 events");

    await page.getByRole("application").hover({ position: { x: 700, y: 68 } });
    await page.mouse.wheel(0, -900);
    await expect.poll(() => spanOf(page).length).toBeGreaterThan(0);
    const zoomed = spanOf(page);
    await page.mouse.down();
    await page.mouse.move(400, 200, { steps: 3 });
    await page.mouse.up();
    await expect.poll(() => spanOf(page).from).toBeGreaterThan(zoomed.from + zoomed.length / 5);
    expect(spanOf(page).length).toBeCloseTo(zoomed.length, -1);

    await page.reload();
    await settled(page);
    expect(await download(card(page, "Timeline"), "SVG")).toMatch(/>(forward|backward)</);
    await page.getByRole("application").press("0");
    await expect.poll(() => spanOf(page).length).toBe(0);
  });
}

test("the server follows a trace that is still running", async ({ page, folder, server, open }) => {
  const program = `
import ctypes, sys
roctx = ctypes.CDLL(None)
for line in sys.stdin.buffer:
    roctx.roctxRangePushA(line.strip())
    roctx.roctxRangePop()`;
  const args = ["trace", "-q", "-p", join(folder.path, "running"), "--", "python3", "-uc", program];
  const trace = spawn(RIDGE, args, { stdio: ["pipe", "ignore", "inherit"] });
  const names = async () => {
    await server.get("/api/timeline/tracks?workload=running");
    return (
      await server.get(
        "/api/timeline/window?workload=running&start_ns=0&end_ns=120000000000&pixels=8192",
      )
    ).text();
  };
  const length = page.getByRole("status");
  try {
    trace.stdin.write("first\n");
    await expect.poll(names).toContain('"first"');
    await open("server", "running", "tab=timeline");
    await expect(card(page, "Timeline")).toContainText("still running");
    const before = await length.innerText();
    trace.stdin.write("second\n");
    await expect(length).not.toHaveText(before);
    await expect.poll(names).toContain('"second"');
  } finally {
    trace.stdin.end();
    await once(trace, "exit");
  }
  await expect(card(page, "Timeline")).not.toContainText("still running");
  await page.keyboard.press("1");
  await expect(card(page, "Ranges")).toContainText("second");
});
