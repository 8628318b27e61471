// Running the built executable.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BUILD = process.env.RIDGE_BUILD ?? join(ROOT, "build");
export const SHARED = process.env.RIDGE_SHARED ?? join(ROOT, "../shared");
export const RIDGE = join(BUILD, "ridge");

/** Its standard output. Throws, with its standard error, if it fails. */
export function ridge(...args: string[]): string {
  return execFileSync(RIDGE, args, {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    stdio: "pipe",
    timeout: 100_000,
  });
}

export interface Server {
  /** As Ridge printed it. */
  url: URL;
  token: string;
  /** Asks for a route, such as "/api/workloads", with the token. */
  get: (route: string) => Promise<Response>;
  /** Resolves to the exit status. */
  stop: () => Promise<unknown>;
}

/** `args` is a whole command line that serves, such as "serve", DIR, "--port", "0". */
export async function startServer(...args: string[]): Promise<Server> {
  const child = spawn(RIDGE, [...args, "-q"], { stdio: ["ignore", "pipe", "inherit"] });
  const exit = once(child, "exit");
  const [line] = (await Promise.race([
    once(createInterface(child.stdout), "line"),
    exit,
  ])) as unknown[];
  if (typeof line !== "string") throw new Error(`ridge ${args.join(" ")} did not start`);
  const url = new URL(line);
  const token = url.searchParams.get("token") ?? "";
  return {
    url,
    token,
    get: (route) => fetch(url.origin + route, { headers: { Authorization: `Bearer ${token}` } }),
    stop: async () => {
      child.kill();
      return ((await exit) as unknown[])[0];
    },
  };
}
