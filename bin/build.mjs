import { rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { noticesFor } from "./notices.mjs";

// Every library is bundled. The `dependencies` in package.json are those that the types name.
rmSync("dist", { recursive: true, force: true });
const common = { outdir: "dist", bundle: true, format: "esm", logLevel: "warning", metafile: true };
// Its main file loads its parts in a way that no bundler can follow.
const alias = { "jsonc-parser": "jsonc-parser/lib/esm/main.js" };
const main = await build({
  ...common,
  entryPoints: {
    cli: "src/cli/main.ts",
    "hook-run": "src/cli/hook-run.ts",
    index: "src/index.ts",
    remark: "src/integrations/remark.ts",
    "openai-agents": "src/integrations/openai-agents.ts",
    "demo-agent": "src/cli/demo/agent.ts",
  },
  // Loading one file for each library, and only on first use, is most of what makes ace start fast.
  splitting: true,
  platform: "node",
  target: "node20",
  // It must be the user's own copy, which holds their settings and traces.
  external: ["@openai/agents"],
  alias,
  // Bundled CommonJS libraries still ask for Node's own modules with `require`.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
});
const dashboard = await build({
  ...common,
  entryPoints: { dashboard: "src/integrations/dashboard/client/main.ts" },
  target: "es2022",
});
// CommonJS is not split into chunks, and few renders have a glob that needs this library.
const globsApart = {
  name: "globs-apart",
  setup: (build) =>
    build.onResolve({ filter: /^picomatch\/posix$/ }, () => ({
      path: "./picomatch.cjs",
      external: true,
    })),
};
const quick = await build({
  ...common,
  entryPoints: {
    "quick-render": "src/cli/quick-render.ts",
    "quick-prompt": "src/cli/quick-prompt.ts",
    "quick-jsonc": "src/cli/quick-jsonc.ts",
    "quick-hook": "src/cli/quick-hook.ts",
    picomatch: "node_modules/picomatch/posix.js",
  },
  plugins: [globsApart],
  format: "cjs",
  alias,
  platform: "node",
  outExtension: { ".js": ".cjs" },
});
const bundled = [main, dashboard, quick].flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesFor(bundled));
