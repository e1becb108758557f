import { truncateSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { LessonCheck } from "../src/learn/check.js";
import { ruleReflector } from "../src/learn/rule-reflector.js";
import { LIMITS } from "../src/limits.js";
import { parsePlaybook } from "../src/playbook/parse.js";
import { readTrailers } from "../src/playbook/trailer.js";
import { redact } from "../src/text/redact.js";
import { wordingOf } from "../src/text/wording.js";
import { served } from "./support/project.js";
import { playbookOf, read, user } from "./support/runs.js";
import { ACE, PLAYBOOK, Sandbox } from "./support/sandbox.js";

const MB = 1024 * 1024;

/** With a heap far smaller than any of the inputs that are refused here. */
const capped = (box) => box.at(".", { NODE_OPTIONS: "--max-old-space-size=60" });

/** Gzip files can be run together, so hundreds of megabytes cost nothing to make or to store. */
function zipped(opening, unit, megabytes, ending = "") {
  const megabyte = gzipSync(unit.repeat(Math.ceil(MB / Buffer.byteLength(unit))));
  return Buffer.concat([gzipSync(opening), ...Array(megabytes).fill(megabyte), gzipSync(ending)]);
}

function expectRefusal({ status, stderr }, message) {
  expect(stderr).toContain(message);
  expect(status).toBe(1);
}

const WORDS = "word ".repeat(200);

test.each([
  ["one line", "stdin", zipped('{"task":"', "a", 257), "A line of stdin"],
  ["a document", "log", zipped('{"used":[\n', `"${WORDS}",\n`, 257), "The JSON at log:1"],
])("%s of over 256 MB is refused, from %s", async (_, name, bytes, what) => {
  const box = capped(Sandbox.empty());
  box.write("log", bytes);
  const result = await (name === "stdin" ? box.ace(["parse"], bytes) : box.ace(["parse", name]));
  expectRefusal(result, `${what} is larger than the limit of 256 MB`);
});

test("JSONL of over 256 MB is streamed, even below a record that is cut short", async () => {
  const record = `{"novel":"${WORDS.repeat(60)}"}\n`;
  const log = zipped('{"task":"first",\n', record, 257, '{"task":"last"}');
  const { stdout, stderr } = await capped(Sandbox.empty()).ace(["parse"], log);
  expect(JSON.parse(stdout).task).toBe("last");
  expect(stderr).toContain("stdin:1: broken JSON");
});

test("JSON may be nested 200 deep, and no deeper", async () => {
  const nested = (depth) => `{"task":"a","x":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;
  expect((await read(nested(200))).runs).toHaveLength(1);
  expect(readTrailers(`Ace-Delta: ${nested(201)}`).unread[0]).toContain("limit of 200 levels");
  const box = capped(Sandbox.empty());
  box.write("log", nested(201));
  expectRefusal(await box.ace(["parse", "log"]), "log:1: the JSON is nested past the limit of 200");
  expectRefusal(await box.ace(["parse"], nested(MB)), "limit of 200 levels");
});

test("a playbook of over 64 MB is refused: to import, in the work tree, and committed", async () => {
  const box = capped(await Sandbox.withPlaybook());
  const small = box.read();
  truncateSync(box.path(PLAYBOOK), LIMITS.playbookBytes + 1);
  const message = `${PLAYBOOK} is larger than the limit of 64 MB`;
  for (const args of [["import", PLAYBOOK], ["render"]])
    expectRefusal(await box.ace(args), message);
  box.git("commit", "-qam", "Grow");
  box.write(PLAYBOOK, small);
  expectRefusal(await box.ace(["add", "Run the tests."]), message);
});

test("import names the limit for deep JSON, and for a pipe that has no end", async () => {
  const box = capped(await Sandbox.withPlaybook());
  box.write("deep.json", `[{"a":${"[".repeat(200)}`);
  expectRefusal(await box.ace(["import", "deep.json"]), "limit of 200 levels");
  const piped = ["-c", 'yes | "$0" "$1" import /dev/stdin', process.execPath, ACE];
  expectRefusal(await box.start("sh", piped).done, "limit of 64 MB");
});

test("a bullet may have 20,000 characters, and no more", async () => {
  const [full, over] = ["a".repeat(20_000), "b".repeat(20_001)];
  const box = capped(await Sandbox.withPlaybook());
  const message = "over the limit of 20000 characters";
  expect((await box.ace(["add", over])).stderr).toContain(message);
  box.write("theirs.md", `- ${full}\n- ${over}\n`);
  expect((await box.ace(["import", "theirs.md"])).stderr).toContain(message);
  expect(parsePlaybook(box.read()).bullets.map(({ text }) => text)).toEqual([full]);
  box.write(PLAYBOOK, playbookOf(`[str-1] ${over}`));
  const { status, stdout } = await box.ace(["check"]);
  expect([status, stdout]).toEqual([1, expect.stringContaining(message)]);
});

const studyOf = (...steps) => ({ trajectory: { format: "ace", steps }, firstNew: 0, used: [] });

test("a lesson may have 2,000 characters, and no more", () => {
  const check = new LessonCheck(studyOf(user("Build it first.")), { redactPatterns: [] });
  const lesson = (length) => ({ text: "Run ".padEnd(length, "a"), evidence: "Build it first" });
  expect(check.one(lesson(2000))).toMatchObject({ text: lesson(2000).text });
  expect(check.one(lesson(2001)).reason).toContain("limit of 2000 characters");
});

test("the rules take 100 lessons from a run, and say that there were more", async () => {
  const steps = Array.from({ length: 103 }, (_, at) => user(`Always run \`job${at}\` first.`));
  const reflector = ruleReflector({ bullets: [], redactPatterns: [] });
  const { lessons, refused } = await reflector.reflect(studyOf(...steps));
  expect(lessons).toHaveLength(100);
  expect(refused).toEqual([
    { text: steps[100].text, reason: "a run teaches at most 100 lessons, which leaves out 2 more" },
  ]);
});

test("an HTTP body of over 32 MB is refused", async () => {
  const { url, token } = await served(capped(await Sandbox.withPlaybook()));
  const reply = await fetch(`${url}/api/context/learn`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body: Buffer.alloc(LIMITS.httpBodyBytes + 1, " "),
  });
  expect(await reply.text()).toContain("limit of 32 MB");
  expect(reply.status).toBe(413);
});

test("below the limits, ten million of one character overflow no pattern's stack", () => {
  const long = (char) => `${char.repeat(10_000_000)} 先`;
  expect(redact(`sk-${long("A")}`)).toBe("[secret] 先");
  expect(wordingOf(long("a")).terms.has("先")).toBe(true);
  const { bullets } = parsePlaybook(
    `${long(" ")}\n${long("<")}\n[a-1] tags=${"a,".repeat(500_000)} :: One`,
  );
  expect(bullets[0].tags).toHaveLength(500_000);
});
