// A server over a folder of workloads, and a page that may log no error and reach nothing else.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

import { type Locator, type Page, test as base, expect } from "@playwright/test";

import { ROOT, SHARED, type Server, ridge, startServer } from "./ridge";

export const WAYS = ["file", "server"] as const;
export type Way = (typeof WAYS)[number];

/** A folder that the server serves. Tests put into it what they need. */
export class Folder {
  readonly scratch = mkdtempSync(join(tmpdir(), "ridge-test-"));
  readonly path = join(this.scratch, "served");

  constructor() {
    mkdirSync(this.path);
  }

  /** Copies in a recorded example, a synthetic fixture or reference data, and returns its path. */
  add(name: string): string {
    const homes = [
      join(ROOT, "examples/workloads"),
      join(ROOT, "tests/fixtures"),
      join(ROOT, "tests/fixtures/isa"),
      join(SHARED, "workloads"),
    ];
    const original = homes.map((home) => join(home, name)).find(existsSync);
    base.skip(!original && process.env.CI !== "true", `no reference data at ${SHARED}`);
    const copy = join(this.path, name);
    if (!existsSync(copy)) cpSync(original ?? name, copy, { recursive: true });
    return copy;
  }

  write(relative: string, text: string): string {
    const file = join(this.path, relative);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    return file;
  }

  /** Makes the offline report, and returns its path. */
  html(...args: string[]): string {
    const file = join(this.scratch, "report.html");
    ridge("analyze", ...args, "--output-format", "html", "--output-name", file, "--overwrite");
    return file;
  }
}

/** Waits until the page has drawn all that its address asks for. */
export async function settled(page: Page): Promise<void> {
  await page.evaluate(async () => {
    const pending = '[aria-busy="true"], [data-pending="true"]';
    do {
      await new Promise(requestAnimationFrame);
      await new Promise((resolve) => setTimeout(resolve));
    } while (!document.querySelector("main") || document.querySelector(pending));
  });
}

export const card = (page: Page, title: string) =>
  page.getByRole("region", { name: title, exact: true });

/** The rows of the tables in `scope`, each by its headings. */
export function rowsOf(scope: Locator): Promise<Partial<Record<string, string>>[]> {
  return scope.locator("tbody tr").evaluateAll((rows: HTMLTableRowElement[]) =>
    rows.map((row) => {
      const headings = row.closest("table")?.querySelectorAll("th") ?? [];
      return Object.fromEntries(
        [...headings].map((th, i) => [th.textContent, row.cells[i]?.textContent]),
      );
    }),
  );
}

export async function download(scope: Locator, format: "CSV" | "SVG"): Promise<string> {
  const saved = scope.page().waitForEvent("download");
  await scope.getByRole("button", { name: format }).click();
  return readFileSync(await (await saved).path(), "utf8");
}

export async function type(scope: Page | Locator, label: string, text: string): Promise<void> {
  const field = scope.getByRole("textbox", { name: label });
  await field.fill(text);
  await field.press("Enter");
  await settled(field.page());
}

interface Fixtures {
  /** What the browser has logged or reached for. It must be empty when the test ends. */
  faults: string[];
  /** Opens a workload of the folder on a view such as "tab=kernel". */
  open: (way: Way, workload: string, view?: string) => Promise<void>;
  /** Opens any address, or a file. */
  visit: (address: URL | string, view?: string) => Promise<void>;
}

export const test = base.extend<Fixtures, { folder: Folder; server: Server; tab: Page }>({
  // Opening a window takes Chromium longer than most tests do, so they share one.
  tab: [
    async ({ browser }, provide) =>
      provide(await browser.newPage({ viewport: { width: 1366, height: 768 } })),
    { scope: "worker" },
  ],
  page: async ({ tab }, provide) => {
    await provide(tab);
    await tab.emulateMedia({ colorScheme: "light" });
    await tab.goto("about:blank");
  },
  folder: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern.
    async ({}, provide) => {
      const folder = new Folder();
      await provide(folder);
      rmSync(folder.scratch, { recursive: true, force: true });
    },
    { scope: "worker" },
  ],
  server: [
    async ({ folder }, provide) => {
      const server = await startServer("serve", folder.path, "--port", "0");
      await provide(server);
      expect(await server.stop()).toBe(0);
    },
    { scope: "worker" },
  ],
  faults: async ({ page }, provide) => {
    const faults: string[] = [];
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(String(error.stack)));
    page.on("request", (request) => {
      const isOwn =
        page.url().startsWith("http") &&
        new URL(request.url()).origin === new URL(page.url()).origin;
      if (!request.isNavigationRequest() && !isOwn) faults.push(`asked for ${request.url()}`);
    });
    await provide(faults);
    for (const event of ["console", "pageerror", "request"]) page.removeAllListeners(event);
    expect(faults).toEqual([]);
  },
  visit: async ({ page, faults }, provide) => {
    await provide(async (address, view) => {
      const url = typeof address === "string" ? pathToFileURL(address) : new URL(address);
      if (view !== undefined) url.hash = view;
      if (page.url() !== "about:blank") await page.goto("about:blank");
      await page.goto(url.href);
      await settled(page);
      expect(faults).toEqual([]);
    });
  },
  open: async ({ folder, server, visit }, provide) => {
    await provide((way, workload, view = "") =>
      way === "file"
        ? visit(folder.html("-p", join(folder.path, workload)), view)
        : visit(server.url, `workload=${encodeURIComponent(workload)}&${view}`),
    );
  },
});
