import { defineConfig } from "vitest/config";

const UNIT = "test/**/*.unit.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    exclude: ["**/node_modules/**"],
    setupFiles: ["test/support/setup.ts"],
    // Most tests start real processes, on machines with few cores. These limits only end a hang.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxConcurrency: 3,
    maxWorkers: "100%",
    projects: [
      // These import src/, and need no build.
      { extends: true, test: { name: "unit", include: [UNIT] } },
      // These run the bundle in dist/.
      {
        extends: true,
        test: {
          name: "cli",
          include: ["test/**/*.test.ts"],
          exclude: [UNIT],
          // A project loads this file again in a mode of its own, so the value is given here.
          provide: { isThorough: mode === "thorough" },
        },
      },
    ],
  },
}));
