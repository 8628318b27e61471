import { join } from "node:path";

import { defineConfig } from "@playwright/test";

import { BUILD } from "./tests/ridge";

const isBenchmark = process.env.RIDGE_BENCHMARK !== undefined;

export default defineConfig({
  testMatch: isBenchmark ? "bench/*.ts" : "**/*.spec.ts",
  outputDir: join(BUILD, "web-tests"),
  reporter: "list",
  workers: 1,
  timeout: isBenchmark ? 900_000 : 120_000,
  expect: { timeout: 15_000 },
  use: {
    launchOptions: { executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] },
  },
});
