import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { transformSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { needs } from "../support/programs.js";
import { searchingModel, served, userProject } from "../support/project.js";
import { PROJECT } from "../support/sandbox.js";

const MANUAL = ["integrations.md", "hooks.md"]
  .map((page) => readFileSync(join(PROJECT, "docs", page), "utf8"))
  .join("\n");
const RECIPES = [...MANUAL.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(
  ({ 1: language, 2: code, index }) => ({
    language,
    code,
    title: MANUAL.slice(0, index)
      .match(/(?<=^#+ ).*/gm)
      .at(-1),
  }),
);
const inLanguage = (...wanted) => RECIPES.filter(({ language }) => wanted.includes(language));
const RUNNERS = {
  ts: (code) => [
    process.execPath,
    ["--input-type=module", "-e", transformSync(code, { loader: "ts" }).code],
  ],
  sh: (code) => ["sh", ["-ec", code]],
  python: (code) => ["python3", ["-c", code]],
};

describe.concurrent("the recipes in docs/integrations.md and docs/hooks.md", () => {
  test.for(inLanguage("ts", "sh", "python"))("$title runs", async ({ language, code }, context) => {
    if (language === "python") needs(context, "python3");
    if (code.includes("curl ")) needs(context, "curl");
    const { OPENAI_BASE_URL } = (await searchingModel()).env;
    const usesModel = /@openai\/agents|"ai"/.test(code);
    const box = await userProject({
      ACE_TOKEN: "for-the-test",
      ...(usesModel && { OPENAI_BASE_URL, OPENAI_API_KEY: "none" }),
    });
    await box.ok(["add", "Refund an order to the card that paid."]);
    const URL = code.includes("$URL") ? (await served(box, context.onTestFinished)).url : "";
    const { status, stdout, stderr } = await box.at(".", { URL }).start(...RUNNERS[language](code))
      .done;
    expect([status, stderr]).toEqual([0, expect.not.stringMatching(/warning|error/i)]);
    if (code.includes("at most 100"))
      expect(await box.texts()).toContainEqual(expect.stringContaining("at most 100"));
    else expect(stdout).not.toBe("");
  });

  test("the TypeScript ones pass a strict check against the published types", async () => {
    const box = await userProject();
    const files = inLanguage("ts").map(({ code }, at) => {
      box.write(`recipe-${at}.mts`, code);
      return `recipe-${at}.mts`;
    });
    const flags =
      "--noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node".split(" ");
    const { done } = box.start(join(PROJECT, "node_modules", ".bin", "tsc"), [...flags, ...files]);
    expect(await done).toMatchObject({ status: 0, stdout: "" });
  });

  test("the MCP settings start the server", async () => {
    const box = await userProject();
    const client = new Client({ name: "test", version: "1" });
    const { playbook } = JSON.parse(inLanguage("json")[0].code).mcpServers;
    await client.connect(
      new StdioClientTransport({ ...playbook, cwd: box.dir, env: box.env, stderr: "ignore" }),
    );
    expect(client.getServerVersion().name).toBe("git-ace");
    await client.close();
  });
});
