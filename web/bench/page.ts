// The page and the server against their targets; bench/page runs this.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { type Page, expect } from "@playwright/test";

import { settled, test } from "../tests/fixtures";
import { BUILD, SHARED, type Server, startServer } from "../tests/ridge";

const INPUTS = join(BUILD, "bench/inputs");
const DISPATCHES = Number(process.env.DISPATCHES ?? 100_000);
const EVENTS = Number(process.env.EVENTS ?? 10_000_000);
const RUNS = 7;
const TYPING_MS = 500; // Between filters. The page draws the charts that are out of sight meanwhile.

function input(name: string, command: (folder: string) => [string, ...string[]]): string {
  const [program, ...args] = command(join(INPUTS, name));
  mkdirSync(INPUTS, { recursive: true });
  if (!existsSync(join(INPUTS, name))) execFileSync(program, args);
  return name;
}

const largeProfile = () =>
  input(`vcopy-mi200-${DISPATCHES}`, (folder) => [
    join(SHARED, "tools/make-workload"),
    join(SHARED, "workloads/vcopy-mi200"),
    folder,
    `--dispatches=${DISPATCHES}`,
    "--kernels=50",
  ]);

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Prints the median and the worst of some runs, and checks the median against its target. */
async function report(
  what: string,
  targetMs: number,
  measure: (run: number) => Promise<number>,
  runs = RUNS,
) {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) times.push(await measure(run));
  const [median = NaN, worst = NaN] = [times.sort((a, b) => a - b)[runs >> 1], times.at(-1)];
  console.log(
    `${what}: ${median.toFixed(0)} ms, at worst ${worst.toFixed(0)} (target ${targetMs})`,
  );
  expect.soft(median, what).toBeLessThan(targetMs);
}

/** By the page's clock: from a change of its address to the frame that shows the answer. */
function redraw(page: Page, view: string, panel: string): Promise<number> {
  return page.evaluate(
    async ({ view, panel }) => {
      const start = performance.now();
      location.hash = view;
      await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
      do await new Promise(requestAnimationFrame);
      while (
        !document.querySelector(panel) ||
        document.querySelector(panel)?.closest('[aria-busy="true"], [data-pending="true"]')
      );
      await new Promise((resolve) => setTimeout(resolve));
      return performance.now() - start;
    },
    { view, panel },
  );
}

let inputs: Server;
test.beforeAll(async () => {
  mkdirSync(INPUTS, { recursive: true });
  inputs = await startServer("serve", INPUTS, "--port", "0");
});
test.afterAll(() => inputs.stop());

test("typical reports", async ({ page, folder }) => {
  for (const name of ["tour", "vcopy-mi300x", "gemm-swizzle-mi325x"]) {
    const path = folder.add(name);
    const file = folder.html("-p", path);
    console.log(`${name}: ${(statSync(file).size / 1e6).toFixed(2)} MB (target 2)`);
    expect.soft(statSync(file).size).toBeLessThan(2e6);
    await report(`${name}, written`, 1000, () => timed(() => folder.html("-p", path)));
    await report(`${name}, opened`, 1000, async () => {
      await page.goto("about:blank");
      await page.goto(pathToFileURL(file).href);
      await settled(page);
      return page.evaluate(() => performance.now());
    });
  }
});

test("filter changes", async ({ page, visit }) => {
  const workload = largeProfile();
  const views: [string, string, string][] = [
    ["overview", "", '[aria-label="Top kernels"]'],
    ["Speed-of-Light of one kernel", "tab=kernel&block=2&focus=0", ".card"],
    ["Speed-of-Light of all", "tab=kernel&block=2&focus=all", ".card"],
    ["memory chart of all", "tab=kernel&block=3&focus=all", ".card"],
    ["roofline of all", "tab=kernel&block=4&focus=all", '[aria-label="Roofline"]'],
    ["L2 channels of one kernel", "tab=kernel&block=18&focus=0", ".card"],
    ["L2 channels of all", "tab=kernel&block=18&focus=all", ".card"],
    ["comparison", `tab=compare&baseline=${workload}`, ".card"],
  ];
  let unused = 0;
  for (const [name, view, panel] of views) {
    await visit(inputs.url, `workload=${workload}&${view}`);
    await report(`${DISPATCHES} dispatches, ${name}`, 200, async () => {
      await settled(page);
      await page.waitForTimeout(TYPING_MS);
      // Each filter is new to the server, and keeps nearly every dispatch.
      return redraw(
        page,
        `workload=${workload}&${view}&dispatch_regex=${encodeURIComponent(String.raw`\d{3,}|${unused++}`)}`,
        panel,
      );
    });
  }
});

test("timeline windows", async ({ page, visit }) => {
  const workload = input(`trace-${EVENTS}`, (folder) => [
    join(BUILD, "bench/synthetic_trace"),
    folder,
    String(EVENTS),
  ]);
  const tracks = () => inputs.get(`/api/timeline/tracks?workload=${workload}`);
  console.log(`${EVENTS} events, indexed once: ${(await timed(tracks)).toFixed(0)} ms`);
  const { duration_ns } = (await (await tracks()).json()) as { duration_ns: number };
  // From the whole run down to a few launches, each at another place.
  const spanOf = (run: number) => {
    const length = duration_ns / 2 ** run;
    const start = (duration_ns - length) * ((0.618 * run) % 1);
    return [Math.round(start), Math.round(start + length)] as const;
  };
  const zooms = 21;
  const answer = (run: number) => {
    const [start, end] = spanOf(run);
    return timed(async () =>
      (
        await inputs.get(
          `/api/timeline/window?workload=${workload}&start_ns=${start}&end_ns=${end}&pixels=2000`,
        )
      ).json(),
    );
  };
  await report(`${EVENTS} events, a window answered`, 100, answer, zooms);
  await visit(inputs.url, `workload=${workload}&tab=timeline`);
  await page.getByRole("region", { name: "Top kernels" }).waitFor();
  const draw = (run: number) =>
    redraw(
      page,
      `workload=${workload}&tab=timeline&from=${spanOf(run + 1).join("&to=")}`,
      "canvas",
    );
  await report(`${EVENTS} events, a window drawn`, 100, draw, zooms);
});

test("fifty clients", async () => {
  const workload = largeProfile();
  const routes = [
    "page/overview?",
    "page/metrics?block=2&top=0&",
    "page/roofline?",
    "page/dispatches?",
    "report?block=17&",
  ];
  const statuses: number[] = [];
  const browse = async (client: number) => {
    for (const route of routes) {
      const response = await inputs.get(`/api/${route}workload=${workload}&kernel_id=${client}`);
      await response.json();
      statuses.push(response.status);
    }
  };
  const time = await timed(() =>
    Promise.all(Array.from({ length: 50 }, (_, client) => browse(client))),
  );
  const errors = statuses.filter((status) => status !== 200).length;
  console.log(`50 clients, ${statuses.length} requests: ${errors} errors, ${time.toFixed(0)} ms`);
  expect(errors).toBe(0);
});
