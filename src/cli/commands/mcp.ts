import manifest from "../../../package.json" with { type: "json" };
import { command, invocationOf, READS } from "../command.js";
import { MODEL, SAFETY } from "../options.js";

export const mcpCommand = command({
  usage: "mcp",
  summary: "Serve the playbook to an agent over MCP, on standard input and output",
  examples: { "claude mcp add playbook -- git ace mcp": "Give Claude Code the four tools" },
  options: { playbook: READS.playbook, "redact-command": SAFETY["redact-command"], ...MODEL },
  async run(args) {
    const [{ mcpServer }, { StdioServerTransport }] = await Promise.all([
      import("../../integrations/mcp.js"),
      import("@modelcontextprotocol/sdk/server/stdio.js"),
    ]);
    const options = { ...invocationOf(args), redactCommand: args.redactCommand };
    await (await import("../roles.js")).noteRoles(options);
    await mcpServer({ ...options, version: manifest.version }).connect(new StdioServerTransport());
  },
});
