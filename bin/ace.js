#!/usr/bin/env node
// This folder is CommonJS, because starting Node's module loader takes longer than a plain render.
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const args = process.argv.slice(2);
const parts = {
  prompt: () => require("../dist/quick-prompt.cjs"),
  jsonc: () => require("../dist/quick-jsonc.cjs"),
};
if (!existsSync(join(__dirname, "../dist/cli.js"))) {
  process.stderr.write("error: ace is not built yet. Run `npm ci` in its folder.\n");
  process.exitCode = 1;
} else if (args[0] === "hook" && args[1] === "run" && !args.includes("--help")) {
  const wholeHook = () => import("../dist/hook-run.js");
  void require("../dist/quick-hook.cjs").quickHook(args.slice(2), wholeHook);
} else if (args[0] !== "render" || !require("../dist/quick-render.cjs").quickRender(args, parts)) {
  void import("../dist/cli.js");
}
