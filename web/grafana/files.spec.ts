import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { expect, test } from "@playwright/test";
import ts from "typescript";

import { RIDGE, ridge, ROOT } from "../tests/ridge";
import {
  type Compose,
  dashboardText,
  panelsOf,
  readDashboard,
  readDataSource,
  readYaml,
  VENDORS,
} from "./output";

function generate(...options: string[]): string {
  const folder = test.info().outputPath("grafana");
  ridge("grafana", "-o", folder, ...options);
  return folder;
}

/** The compiler's complaints about each text as a literal of the type Dashboard. */
function typeErrors(texts: string[]): string[][] {
  const model = JSON.stringify(join(ROOT, "web/grafana/model"));
  const files = texts.map((text, i) => {
    const file = test.info().outputPath(`${i}.ts`);
    writeFileSync(file, `export const d: import(${model}).Dashboard = ${text};`);
    return file;
  });
  const program = ts.createProgram(files, {
    strict: true,
    skipLibCheck: true,
    types: [],
    lib: ["lib.es2022.d.ts"],
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
  });
  return files.map((file) =>
    program
      .getSemanticDiagnostics(program.getSourceFile(file))
      .map((error) => ts.flattenDiagnosticMessageText(error.messageText, "\n").slice(-400)),
  );
}

test("the dashboards have the types of @grafana/schema, and faults would be noticed", () => {
  const folder = generate();
  const good = VENDORS.map((vendor) => dashboardText(folder, vendor));
  const { panels, ...rest } = readDashboard(folder, "nvidia");
  const sample = JSON.stringify({ ...rest, panels: panels.slice(0, 8) });
  const faults = [
    ['"showHeader"', '"showHeaders"'],
    ['"orientation":"vertical"', '"orientation":"upright"'],
    ['"custom.width"', '"custom.wide"'],
    ['"parser":"backend"', '"parser":"simple"'],
  ] as const;
  const bad = faults.map(([right, wrong]) => sample.replace(right, wrong));
  const errors = typeErrors([...good, sample, ...bad]);
  expect(errors.slice(0, 3).flat()).toEqual([]);
  expect(errors.slice(3).map((each) => each.length > 0)).toEqual(faults.map(() => true));
});

test("there is a panel for every table of every chip, and none covers another", () => {
  const folder = generate();
  const chips = {
    amd: ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100"],
    nvidia: ["sm_80", "sm_90", "sm_120"],
  };
  for (const vendor of VENDORS) {
    const dashboard = readDashboard(folder, vendor);
    const panels = panelsOf(dashboard);
    const titles = panels.map((panel) => panel.title);
    for (const chip of chips[vendor]) {
      const tables = [...ridge("--list-metrics", chip).matchAll(/^ *(\d+\.\d+) +(.+)$/gm)];
      expect(tables.length).toBeGreaterThan(2);
      for (const [, id = "", title = ""] of tables) expect(titles).toContain(`${id} ${title}`);
    }
    const all = [...panels, ...dashboard.panels.filter((panel) => panel.type === "row")];
    expect(new Set(all.map((panel) => panel.id)).size).toBe(all.length);
    const cells = all.flatMap(({ gridPos: { x, y, w, h } }) =>
      Array.from({ length: w * h }, (_, i) => `${x + (i % w)},${y + Math.floor(i / w)}`),
    );
    expect(new Set(cells).size).toBe(cells.length);
  }
});

test("percentages are yellow above 50 and red above 90", () => {
  for (const panel of panelsOf(readDashboard(generate(), "amd"))) {
    for (const { properties } of panel.fieldConfig.overrides) {
      const settings = Object.fromEntries(
        properties.map(({ id, value }) => [id, value as unknown]),
      );
      if (settings.unit !== "percent") continue;
      expect(settings.thresholds).toMatchObject({
        steps: [{ value: null }, { color: "yellow", value: 50 }, { color: "red", value: 90 }],
      });
    }
  }
});

test("the Compose file takes every secret from the user, and gives both sides one token", () => {
  const folder = generate();
  const { services, secrets } = readYaml(join(folder, "compose.yaml")) as Compose;
  const confidential = Object.values(services)
    .flatMap((service) => Object.entries(service.environment))
    .filter(([name]) => /PASSWORD|TOKEN/.test(name));
  expect(confidential).toHaveLength(5);
  for (const [, value] of confidential) expect(value).toMatch(/^\$\{\w+:\?[^}]+\}$/);
  expect(services.ridge.environment.RIDGE_DATABASE_URI).toMatch(/^mongodb:\/\/\w+@/);
  for (const port of Object.values(services).flatMap((service) => service.ports)) {
    expect(port).toMatch(/^(127\.0\.0\.1|\$\{\w+:-127\.0\.0\.1\}):/);
  }

  expect(readDataSource(folder).secureJsonData.bearerToken).toBe("$RIDGE_TOKEN");
  expect(services.grafana.environment.RIDGE_TOKEN).toContain("${RIDGE_TOKEN:");
  expect(secrets.token?.environment).toBe("RIDGE_TOKEN");
  expect(services.ridge.command?.join(" ")).toContain("--token-file /run/secrets/token");

  const provider = readYaml(join(folder, "provisioning/dashboards/ridge.yaml"));
  const { path } = (provider as { providers: [{ options: { path: string } }] }).providers[0]
    .options;
  expect(services.grafana.volumes).toContain(`./provisioning/dashboards:${join(path, "..")}:ro`);
  expect(existsSync(join(folder, path.replace("/etc/grafana", ""), "amd.json"))).toBe(true);

  const image = join(folder, "image");
  const listing = ["--list-blocks", "gfx942", "--config-dir", join(image, "catalog")];
  expect(execFileSync(join(image, "bin/ridge"), listing).toString()).toContain("Speed-of-Light");
});

test("the image of a portable build has its libraries where the executable looks", () => {
  const [prefix, folder] = [test.info().outputPath("prefix"), test.info().outputPath("team")];
  cpSync(RIDGE, join(prefix, "bin/ridge"));
  mkdirSync(join(prefix, "lib/ridge/bundled"), { recursive: true });
  writeFileSync(join(prefix, "lib/ridge/bundled/libre2.so.10"), "a library");
  execFileSync(join(prefix, "bin/ridge"), ["grafana", "-q", "-o", folder]);
  const recipe = readFileSync(join(folder, "image/Dockerfile"), "utf8");
  const program = /ENTRYPOINT \["\/opt\/ridge\/(.*)"]/.exec(recipe)?.[1] ?? "";
  const library = join(folder, "image", dirname(program), "../lib/ridge/bundled/libre2.so.10");
  expect(readFileSync(library, "utf8")).toBe("a library");
});

test("--url provisions an existing Grafana, and takes only a plain address", () => {
  const folder = generate("--url", "http://127.0.0.1:9000/");
  expect(existsSync(join(folder, "compose.yaml"))).toBe(false);
  expect(readDataSource(folder)).toMatchObject({
    url: "http://127.0.0.1:9000",
    jsonData: { auth_method: "bearerToken", allowedHosts: ["http://127.0.0.1:9000/"] },
  });
  for (const url of [
    "localhost",
    "http://localhost/?token=x",
    "http://u:p@localhost",
    'http://localhost"\n',
  ]) {
    expect(() => generate("--overwrite", "--url", url)).toThrow(/--url takes an address/);
  }
});

test("nothing is replaced unasked, and never the user's own files", () => {
  const folder = generate();
  writeFileSync(join(folder, ".env"), "mine");
  writeFileSync(join(folder, "compose.yaml"), "edited");
  expect(() => generate()).toThrow(/already exists/);
  expect(readFileSync(join(folder, "compose.yaml"), "utf8")).toBe("edited");
  generate("--overwrite");
  expect(readFileSync(join(folder, "compose.yaml"), "utf8")).toContain("services:");
  expect(readFileSync(join(folder, ".env"), "utf8")).toBe("mine");
  const inside = join(folder, "image/catalog");
  expect(() => generate("--overwrite", "--config-dir", inside)).toThrow(/overlaps/);

  const other = test.info().outputPath("other");
  mkdirSync(join(other, "image/holiday"), { recursive: true });
  expect(() => ridge("grafana", "-o", other, "--overwrite")).toThrow(/holds other files/);
});
