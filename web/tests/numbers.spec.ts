// The page shows the numbers of the JSON report, as a file and from the server.
import { dirname } from "node:path";

import { type Page, expect } from "@playwright/test";

import { WAYS, card, rowsOf, settled, test, type } from "./fixtures";
import { type JsonMetric, type JsonWorkload, analyze, first, shows } from "./json_report";

const WORKLOADS = {
  AMD: "gemm-swizzle-mi325x",
  NVIDIA: "tour",
  partial: "vcopy-mi200-only-sq",
  "timing-only": "v3-kernel-trace/66960_kernel_trace.csv",
  Vulkan: "recorded-vulkan",
};

async function expectKernels(page: Page, { kernels }: JsonWorkload) {
  const rows = await rowsOf(card(page, "Top kernels"));
  expect(rows.map((row) => row.Kernel)).toEqual(kernels.slice(0, 10).map(({ label }) => label));
  const wrong = kernels.slice(0, 10).filter(({ count, total_ns, median_ns, percent }, i) => {
    const { Launches, Total, Median, Time } = rows[i] ?? {};
    const hasShare = percent < 0.05 ? Time === "<0.1%" : shows(Time, percent);
    return !(
      shows(Launches, count) &&
      shows(Total, total_ns) &&
      shows(Median, median_ns) &&
      hasShare
    );
  });
  expect(wrong.map(({ label }) => label)).toEqual([]);
}

/** Checks every row that the block shows, and returns how many have a value. */
async function expectMetrics(page: Page, metrics: JsonMetric[]): Promise<number> {
  const rows = (await rowsOf(page.getByRole("main"))).filter((row) => row.Id);
  const wrong = rows.filter(({ Id, Avg, Unit }) => {
    const agrees = ({ values: { avg }, missing, unit }: JsonMetric) =>
      unit === Unit &&
      (missing ? Avg === missing.replaceAll("_", " ") : avg !== undefined && shows(Avg, avg));
    return !metrics.filter(({ id }) => id === Id).some(agrees);
  });
  expect(wrong).toEqual([]);
  return rows.filter(({ Avg }) => /\d/.test(Avg ?? "")).length;
}

for (const [kind, workload] of Object.entries(WORKLOADS)) {
  for (const way of WAYS) {
    test(`${kind} workload, ${way}: every view opens and every block agrees`, async ({
      page,
      folder,
      open,
    }) => {
      const path = folder.add(workload.includes("/") ? dirname(workload) : workload);
      const json = first(analyze("-p", path).workloads);
      await open(way, workload);
      await expectKernels(page, json);
      const advice = await card(page, "Findings").getByRole("listitem").allTextContents();
      expect(advice).toEqual(
        json.findings
          .slice(0, 4)
          .map((finding): unknown => expect.stringContaining(finding.advice)),
      );

      await card(page, "Top kernels").getByRole("link").first().click();
      await settled(page);
      let values = 0;
      for (
        let blocks = await page
          .getByRole("navigation", { name: "Blocks" })
          .getByRole("link")
          .count();
        --blocks > 0;
      ) {
        await page.keyboard.press("]");
        await settled(page);
        values += await expectMetrics(page, first(json.kernels).metrics);
      }
      expect(values).toBeGreaterThan(["timing-only", "Vulkan"].includes(kind) ? 3 : 100);

      for (const tab of await page
        .getByRole("navigation", { name: "Views" })
        .getByRole("link")
        .all()) {
        await tab.click();
        await settled(page);
        await expect(page.getByRole("alert")).toHaveCount(0);
      }
    });
  }
}

for (const way of WAYS) {
  test(`${way}: each normalisation of a lesser kernel, and of all together`, async ({
    page,
    folder,
    open,
  }) => {
    const path = folder.add("tour");
    await open(way, "tour", "tab=kernel&block=17");
    for (const name of ["per_wave", "per_cycle", "per_second", "per_kernel"]) {
      const json = first(analyze("-p", path, "-b", "17", "-n", name).workloads);
      await page.getByRole("button", { name: name.replace("_", " ") }).click();
      for (const [index, subject] of [
        [2, json.kernels[2]],
        [3, json],
      ] as const) {
        await page.getByRole("combobox", { name: "Kernel" }).selectOption({ index });
        await settled(page);
        expect(await expectMetrics(page, subject?.metrics ?? [])).toBeGreaterThan(20);
      }
    }
  });

  test(`${way}: a missing value says why`, async ({ page, folder, open }) => {
    folder.add("synthetic-mi200");
    await open(way, "synthetic-mi200", "tab=kernel&block=12");
    await expect(card(page, "LDS Statistics")).toContainText("were not recorded");
    folder.add("vcopy-mi300x-no-times");
    await open(way, "vcopy-mi300x-no-times");
    await expect(card(page, "Kernel time histogram")).toContainText("no usable times");
    expect(first(await rowsOf(card(page, "Top kernels"))).Median).toBe("no duration");
  });
}

test("the server's filters select what the command line's do", async ({ page, folder, open }) => {
  const path = folder.add("tour");
  const regex = String.raw`(1[7-9]|[23]\d|4[0-8])`;
  await open("server", "tour");
  await type(page, "Dispatch regex", regex);
  await expectKernels(page, first(analyze("-p", path, "--dispatch-regex", regex).workloads));
  await expect(card(page, "Dispatches")).toContainText("1–15 of 32");
  expect(first(await rowsOf(card(page, "Dispatches"))).Dispatch).toBe("17");

  await type(page, "Kernel name", "tri|trans");
  await page.getByText("More", { exact: true }).click();
  await type(page, "Launches of each kernel", "8-12");
  const json = first(
    analyze("-p", path, "--dispatch-regex", regex, "-k", "tri|trans", "--launches", "8-12")
      .workloads,
  );
  expect(json.dispatch_count).toBe(10);
  await expectKernels(page, json);

  // The view lives in the address.
  await page.getByRole("link", { name: "Kernel", exact: true }).click();
  await page.getByRole("link", { name: "L2 Cache and DRAM" }).click();
  await page.reload();
  await settled(page);
  expect(await expectMetrics(page, first(json.kernels).metrics)).toBeGreaterThan(20);

  await page.getByRole("button", { name: "Clear filters" }).click();
  await page.keyboard.press("1");
  await page.getByText("Every kernel").click();
  await page.getByRole("checkbox", { name: "triad" }).click();
  await settled(page);
  await expectKernels(page, first(analyze("-p", path, "-k", "triad").workloads));
});

test("a filter redraws the channel tables in sight first, and then the rest", async ({
  page,
  folder,
  open,
}) => {
  const path = folder.add("vcopy-mi200");
  await open("server", "vcopy-mi200", "tab=kernel&block=18&focus=0");
  const { kernels } = first(analyze("-p", path, "-b", "18", "--dispatch-regex", "1").workloads);
  const [inSight, below] = [card(page, "L2 Cache Hit Rate"), page.locator(".card").last()];
  const isDimmed = (element: Element) => element.closest('[aria-busy="true"]') !== null;
  let release: () => void = () => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  const isWhole = ({ searchParams }: URL) => searchParams.get("block") === "18";
  await page.route(isWhole, (route) => released.then(() => route.continue()));
  const asked = page.waitForRequest((request) => isWhole(new URL(request.url())));
  await page.evaluate(() => (location.hash += "&dispatch_regex=1"));
  await asked;
  expect([await inSight.evaluate(isDimmed), await below.evaluate(isDimmed)]).toEqual([false, true]);
  // One dispatch is left, so its figure is the least and the greatest.
  const { Avg, Min, Max } = first(await rowsOf(inSight));
  expect([Min, Max]).toEqual([Avg, Avg]);
  release();
  await settled(page);
  await page.unroute(isWhole);
  expect(await expectMetrics(page, first(kernels).metrics)).toBeGreaterThan(20);
});

test("the filters by time are not the span of the timeline", async ({ page, folder, open }) => {
  const { dispatch_count } = first(analyze("-p", folder.add("tour"), "--to", "40ms").workloads);
  expect(dispatch_count).toBeLessThan(600);
  await open("server", "tour", "filter_to=40ms&from=1000&to=2000");
  await expect(page.getByRole("main")).toContainText(`${dispatch_count} of 600 launches`);
});

test("a bad filter says what is wrong, and can be put right", async ({
  page,
  folder,
  open,
  faults,
}) => {
  folder.add("tour");
  await open("server", "tour");
  await type(page, "Dispatch regex", "(");
  await expect(page.getByRole("alert")).toContainText("missing closing parenthesis");
  await type(page, "Dispatch regex", "7");
  await expect(page.getByRole("main")).toContainText("1 of 600 launches");
  expect(faults.splice(0).filter((fault) => !fault.includes("400 (Bad Request)"))).toEqual([]);
});

test("a file says what needs the server, and the server has every kernel", async ({
  page,
  folder,
  open,
}) => {
  const path = folder.add("findings-tuning");
  const kernel = first(first(analyze("-p", path, "-k", "20").workloads).kernels);
  const openLesserKernel = async () => {
    await card(page, "Top kernels").getByRole("button", { name: "Show 24 more" }).click();
    await card(page, "Top kernels").getByRole("link").nth(20).click();
    await page.getByRole("link", { name: "System Speed-of-Light" }).click();
    await settled(page);
  };
  await open("file", "findings-tuning");
  await expect(page.getByRole("main")).toContainText("need the server");
  await openLesserKernel();
  await expect(page.getByRole("alert")).toContainText("top kernels only");
  await open("server", "findings-tuning");
  await openLesserKernel();
  expect(await expectMetrics(page, kernel.metrics)).toBeGreaterThan(10);
});
