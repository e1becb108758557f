import { COVERS_ALL, command, READS, where } from "../command.js";
import { printReport } from "../output.js";

export const statusCommand = command({
  usage: "status",
  summary: "Say what waits or is out of date, and what to type next",
  examples: {
    "ace status": "Every playbook, as last fetched",
    "ace status -p backend --json": "One playbook, for a script",
  },
  options: { ...READS, ...COVERS_ALL },
  async run(args) {
    (await import("../../store/cache.js")).stopWritingCaches();
    const { repositoryStatus } = await import("../../integrations/status/status.js");
    const { nextCommand } = await import("../../integrations/status/next.js");
    const { describeNext, describeRepository } = await import("../views/status.js");
    const status = await repositoryStatus(where(args));
    const next = nextCommand(status);
    printReport(args, { ...status, next }, () => [
      ...describeRepository(status),
      describeNext(next),
    ]);
  },
});
