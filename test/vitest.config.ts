import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // Most tests start real processes, on machines with few cores. These limits only end a hang.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxConcurrency: 3,
    maxWorkers: "100%",
    provide: { isThorough: mode === "thorough" },
  },
}));
