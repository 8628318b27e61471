// Bundles src/ into one HTML page, and writes that as a C++ source file.
// Usage: node bundle.js OUTPUT.cpp
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { URL, fileURLToPath } from "node:url";

import { build } from "esbuild";

const web = fileURLToPath(new URL(".", import.meta.url));

/** The licences of the packages that went into the page, each of which asks to go with it. */
function licences(inputs) {
  const folders = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const texts = [...folders].sort().map((folder) => {
    const file = readdirSync(join(web, folder)).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.replace(/.*node_modules\//, "")}\n${readFileSync(join(web, folder, file), "utf8")}`;
  });
  return texts.join("\n").replaceAll("--", "- -");
}

const { outputFiles, metafile } = await build({
  absWorkingDir: web,
  entryPoints: ["src/main.tsx"],
  outdir: "page",
  bundle: true,
  minify: true,
  metafile: true,
  write: false,
  target: "es2022",
  legalComments: "none",
});
const output = (extension) => outputFiles.find((file) => file.path.endsWith(extension)).text;
const { inputs } = metafile.outputs["page/main.js"];
const parts = {
  script: output(".js"),
  hash: createHash("sha256").update(output(".js")).digest("base64"),
  style: output(".css"),
  licences: licences(Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0)),
};
const page = readFileSync(join(web, "src/page.html"), "utf8").replace(
  /\{\{(\w+)\}\}/g,
  (_, name) => parts[name],
);

writeFileSync(
  process.argv[2],
  `#include "view/page/built_in_page.hpp"\n\n` +
    `std::string_view ridge::BuiltInPage() {\n  return R"ridge_page(${page})ridge_page";\n}\n`,
);
