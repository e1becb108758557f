import { expect } from "vitest";
import { Sandbox } from "../support/sandbox.js";

export const TEXT = `# Playbook

## Tools

[a-1] helpful=0 harmful=0 :: Build with make.

[a-2] helpful=0 harmful=0 :: Ask @ops before a <b>deploy</b>.

## Don't

[a-3] helpful=0 harmful=0 :: Push to the release branch.
`;

export const OWN = "# Agents\n\nThis project sells parcels.\n";

/** A repository whose AGENTS.md has a committed block. */
export async function withBlock(options = [], text = TEXT) {
  const box = await Sandbox.withPlaybook(text);
  box.write("AGENTS.md", OWN);
  await box.ok(["render", "--into", "AGENTS.md", ...options]);
  box.commit({ "AGENTS.md": box.read("AGENTS.md") }, "Add the block");
  return box;
}

export function inside(box, file = "AGENTS.md") {
  return /<!-- ace:begin .*?-->(.*)<!-- ace:end/s.exec(box.read(file))[1];
}

export function idsIn(box, file = "AGENTS.md") {
  return [...inside(box, file).matchAll(/^- \[(.*?)\]/gm)].map(([, id]) => id);
}

export function changedBy(box, revision = "HEAD") {
  return box.git("show", "--format=", "--name-only", revision).split("\n");
}

/** A fresh render would change no byte, and nothing is left to commit. */
export async function expectExact(box, options = []) {
  const [report] = await box.json(["render", "--into", "AGENTS.md", "--dry-run", ...options]);
  expect(report.status).toBe("current");
  expect(box.git("status", "--porcelain")).toBe("");
}
