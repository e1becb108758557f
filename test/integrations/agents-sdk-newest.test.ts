import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { test, vi } from "vitest";

const SDK = fileURLToPath(
  new URL("newest-sdk/node_modules/@openai/agents/dist/index.mjs", import.meta.url),
);

// The same tests, with this copy in place of the oldest, for them and for ace.
if (existsSync(SDK) || process.env.ACE_NO_SKIPS) {
  vi.doMock("@openai/agents", () => import(SDK));
  await import("./agents-sdk.test.js");
} else {
  test("the newest Agents SDK", ({ skip }) => {
    const reason = "needs `npm ci --prefix test/integrations/newest-sdk`";
    process.stderr.write(`Skipped a test that ${reason}.\n`);
    skip(reason);
  });
}
