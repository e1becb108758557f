import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

// No key, identity or setting of the person who runs the tests reaches ace or git.
const KEPT = /^(PATH|ACE_CORPUS|ACE_NO_SKIPS|SystemRoot|VITEST.*|NODE_ENV)$/i;
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "ace-test-")));
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];
mkdirSync(join(scratch, "home"));
Object.assign(process.env, {
  HOME: join(scratch, "home"),
  TMPDIR: scratch,
  GIT_CONFIG_NOSYSTEM: "1",
});

fc.configureGlobal({ seed: 20_260_101, numRuns: 200 });

// Deleting thousands of synced files takes as long as the disk likes, and says nothing about ace.
const NO_TIME_LIMIT = 0;
afterAll(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }), NO_TIME_LIMIT);
