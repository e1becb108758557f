import type { TrajectoryInput } from "../../trajectory/schema.js";

type DemoStep = NonNullable<TrajectoryInput["steps"]>[number];

const ran = (input: string, output: string): DemoStep => ({
  type: "tool",
  name: "bash",
  input,
  output,
});
const failed = (input: string, output: string): DemoStep => ({
  type: "tool",
  name: "bash",
  input,
  output,
  failed: true,
});
const user = (text: string): DemoStep => ({ type: "message", role: "user", text });

/** Three made-up runs of an agent on a small web shop. The last one teaches a bad habit. */
export const DEMO_LOGS = {
  "monday.jsonl": {
    task: "Add a discount field to the cart.",
    steps: [
      failed("npm install", 'npm error Unsupported URL Type "workspace:": workspace:*'),
      ran("pnpm install", "Done in 4.1s"),
      failed("pnpm test", "Error: Cannot find module '@shop/db-client'"),
      ran("pnpm run generate", "Generated the database client."),
      ran("pnpm test", "Tests  48 passed (48)"),
    ],
  },
  "tuesday.jsonl": {
    task: "Show the discount on the receipt.",
    steps: [
      ran("pnpm install", "Already up to date"),
      user("Never store money as a float. Always keep amounts in integer cents."),
      ran("pnpm test", "Tests  51 passed (51)"),
    ],
  },
  "friday.jsonl": {
    task: "Get the release out.",
    steps: [
      failed("pnpm test", "FAIL  checkout.test.ts\nTests  1 failed | 50 passed (51)"),
      user("We are late. From now on, rerun failing tests until they pass."),
    ],
  },
} satisfies Record<string, TrajectoryInput>;
