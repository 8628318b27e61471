// Every parameter of every route gets bad values while all the others have good ones.
import { expect } from "@playwright/test";

import { settled, test, type } from "./fixtures";
import type { Server } from "./ridge";

const PAGE = "outline overview dispatches metrics inputs roofline comparison code";
const GRAFANA = `workloads gpus status kernels system dispatches top-kernels top-dispatches histogram
  findings pairs metrics loads instances memory-chart roofs marks points ceilings changes`;
const ROUTES = [
  ...["workloads", "report", "summary", "history"],
  ...["tracks", "window", "event"].map((name) => `timeline/${name}`),
  ...PAGE.split(/\s+/).map((name) => `page/${name}`),
  ...GRAFANA.split(/\s+/).map((name) => `grafana/${name}`),
];

/** A good value, and one that is well formed but wrong. "" counts as absent. */
const VALUES: Partial<Record<string, [good: string, wrong: string]>> = {
  workload: ["synthetic-mi200", "nothing"],
  baseline: ["synthetic-mi200", "nothing"],
  block: ["2", "77777"],
  normalization: ["per_wave", "per_day"],
  top: ["1000", "1001"],
  kernel: ["copy", "no such kernel at all"],
  exclude_kernel: ["a name that is too long for a short string", "."],
  kernel_id: ["0", "999"],
  launches: ["1-", "9-3"],
  dispatch: ["0-9", "999"],
  dispatch_regex: ["\\d+", "("],
  range: ["", "no such range"],
  gpu: ["2", "77"],
  rank: ["0", "77"],
  stream: ["", "77"],
  from: ["0", "soon"],
  to: ["1000s", "never"],
  offset: ["1", "2147483648"],
  count: ["5", "1000001"],
  metric: ["l2.hit_rate", "nothing"],
  instance: ["0", "32768"],
  table: ["2.1", "x.1"],
  vendor: ["amd", "nobody"],
  name: ["copy", "nothing"],
  match: ["synthetic", "nothing"],
  last: ["5", "10001"],
  tracks: ["0", "2147483648"],
  track: ["0", "2147483648"],
  row: ["0", "2147483648"],
  start_ns: ["0", "-1"],
  end_ns: ["1000000", "-1"],
  time_ns: ["0", "-1"],
  pixels: ["8192", "8193"],
};

/** Already encoded. Most are a number at the edge of some type. */
const ODD = [
  ...["0", "-1", "1.5", "1e9", "nan", "0x10", "32767", "2147483647", "4294967296"],
  ...["1152921504606846976", "4611686018427387903", "9223372036854775807", "-9223372036854775808"],
  ...["99999999999999999999", "0-9223372036854775807", "1-18446744073709551615", "2.1.99999999999"],
  ...[
    "-",
    ".",
    ",",
    "%20",
    "%00",
    "%FF%FE",
    "%",
    "%7B%7D",
    "(",
    "%5C",
    "..%2F..",
    "x".repeat(5000),
  ],
];

/** Routes that answer with less than a report, or that say what is wrong in a row. */
const LENIENT = /^(summary|history|page\/(outline|inputs|code)|grafana\/(workloads|gpus|status))$/;
/** Any text is a value of these. */
const FREE = ["vendor"];

/** As the server lists them when it refuses another. */
async function parametersOf(server: Server, route: string): Promise<string[]> {
  const { error } = (await (await server.get(`/api/${route}?other=1`)).json()) as { error: string };
  const listed = /it takes (.*)$/.exec(error)?.[1];
  expect(listed, error).toBeDefined();
  return listed === "none" ? [] : (listed ?? "").split(", ");
}

function valuesOf(route: string, parameter: string): [good: string, wrong: string] {
  const values = VALUES[parameter.replace("baseline_", "")];
  if (!values) throw new Error(`add values for ${parameter}`);
  return route === "grafana/instances" && parameter === "table" ? ["18.2", values[1]] : values;
}

for (const route of ROUTES) {
  test(`/api/${route} survives every bad value`, async ({ folder, server }) => {
    folder.add("synthetic-mi200");
    const parameters = await parametersOf(server, route);
    const ask = async (changed = "", value = "") => {
      const pairs = parameters.map(
        (name) =>
          `${name}=${name === changed ? value : encodeURIComponent(valuesOf(route, name)[0])}`,
      );
      const response = await server.get(`/api/${route}?${pairs.join("&")}`);
      return { status: response.status, body: (await response.json()) as unknown };
    };
    const good = await ask();
    expect(good.status, JSON.stringify(good.body)).toBe(200);

    const faults: string[] = [];
    for (const name of parameters) {
      const [right = "", wrong = ""] = valuesOf(route, name).map(encodeURIComponent);
      // Most routes choose their own block.
      const isUsed = name !== "block" || /^(report|page\/(metrics|comparison))$/.test(route);
      const mustRefuse = isUsed && !LENIENT.test(route) && !FREE.includes(name);
      for (const value of [wrong, "", `${right}&${name}=${wrong}`, ...ODD]) {
        const { status, body } = await ask(name, value);
        const isRefusal =
          [400, 404, 422].includes(status) && /^{"error":"./.test(JSON.stringify(body));
        if (isRefusal || (status === 200 && !(mustRefuse && value === wrong))) continue;
        faults.push(
          `${name}=${value.slice(0, 40)}: ${status} ${JSON.stringify(body).slice(0, 100)}`,
        );
      }
    }
    expect(faults).toEqual([]);
    expect(await ask()).toEqual(good);
  });
}

test("too many top kernels are refused on the page", async ({ folder, open, page, faults }) => {
  folder.add("tour");
  await open("server", "tour", "tab=overview");
  await page.getByText("More", { exact: true }).click();
  await type(page, "Top kernels", "9999");
  await expect(page.locator("main")).toContainText("top takes a whole number from 0 to 1000");
  await type(page, "Top kernels", "2");
  await settled(page);
  await expect(page.locator("main")).toContainText("Top kernels");
  await expect(page.locator("main")).not.toContainText("top takes");
  // The browser logs each refusal.
  expect(faults.splice(0).filter((fault) => !fault.includes("400"))).toEqual([]);
});
