// Inputs that tend to make a parser slow. Each is a function of a size in characters.

const filled = (unit, size) => unit.repeat(Math.ceil(size / unit.length));

/** Joins numbered pieces until they reach the size. */
function numbered(size, piece) {
  const pieces = [];
  for (let at = 0, total = 0; total < size; at++)
    total += pieces[pieces.push(piece(at)) - 1].length;
  return pieces.join("");
}

const records = (size, make) =>
  numbered(size, (at) =>
    [make(at)]
      .flat()
      .map((record) => `${JSON.stringify(record)}\n`)
      .join(""),
  );
const list = (size, make) => records(size, make).trimEnd().split("\n").map(JSON.parse);
const word = (number) => number.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
const mapped = (shapes, change) =>
  Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, change(shape)]));

const RUNS = {
  spaces: " ",
  letters: "a",
  digits: "1",
  dots: ".",
  dashes: "-",
  quotes: '"',
  backslashes: "\\",
  backticks: "`",
  "<": "<",
  "[": "[",
  "{": "{",
  "a@": "a@",
  "/": "/",
  "escape codes": "\x1b[1",
  Chinese: "先",
  "key prefixes": "sk-ghp_xoxb-eyJ",
  settings: "token=",
  "key headers": "-----BEGIN PRIVATE KEY-----",
  "short lines": "a b\n",
  "blank lines": "\n",
};
// The last character makes V8 hold the text as two bytes each, where its patterns need more stack.
const TEXTS = mapped(RUNS, (unit) => (size) => `x ${filled(unit, size)}x 先`);

const tool = (input, output, failed) => ({ type: "tool", name: "bash", input, output, failed });
const user = (text) => ({ type: "message", role: "user", text });
const run = (steps, more) => JSON.stringify({ task: "Build it", steps, ...more });
const span = (at, attributes) => ({ name: "s", traceId: "1", spanId: `s${at}`, attributes });

export const LOGS = {
  ...mapped(TEXTS, (text) => (size) => {
    const part = text(size / 4);
    const steps = [
      tool(part, part, true),
      tool("make", "ok"),
      user(part),
      user("Never use npm here."),
    ];
    return run(steps, { outcome: { success: false, feedback: part } });
  }),
  "one line": (size) => run([tool("cat", TEXTS.letters(size)), user("Never use npm here.")]),
  "one token": (size) => run([tool("cat", `sk-${filled("A", size)} 先`)]),
  "text lines": (size) => numbered(size, (at) => `line ${at} of the output\n`),
  "text turns": (size) => numbered(size, (at) => `User: do ${at}\n$ make\nok\nAssistant: done\n`),
  failures: (size) =>
    run(list(size, (at) => [tool(`make -x${at}`, "unknown option", true), tool("make", "ok")])),
  lessons: (size) => run(list(size, (at) => user(`Always run \`${word(at)}\` before a build.`))),
  "long commands": (size) =>
    run(list(size, (at) => tool(filled(`a${at % 2};`, 15_000), "error: no", at % 2 === 0))),
  runs: (size) => records(size, (at) => ({ task: `Build ${at}`, steps: [tool("make", "ok")] })),
  "cut records": (size) => filled('{"task":"a"}\n{"task":"b"\n', size),
  "session with no turn": (size) =>
    records(size, () => ({ type: "progress", sessionId: "s" })) +
    JSON.stringify({ type: "user", sessionId: "s", message: { content: "Build it" } }),
  "calls, then results": (size) => {
    const calls = list(size / 2, () => ({ function: { name: "search" } }));
    const results = calls.map(() => ({ role: "tool", content: "ok" }));
    return JSON.stringify([{ role: "assistant", tool_calls: calls }, ...results]);
  },
  rewinds: (size) =>
    `{"sessionId":"s","projectHash":"p"}\n${records(size, (at) => [
      { id: at, timestamp: 1, type: "gemini", toolCalls: [{ name: "ls", status: "success" }] },
      { $rewindTo: 0 },
    ])}`,
  "unanswered spans": (size) =>
    records(size, (at) => [
      span(at, { "gen_ai.completion": [{ tool_calls: [{ name: "asked" }] }] }),
      span(`t${at}`, { "openinference.span.kind": "tool" }),
    ]),
};

const bullet = (at, text = `Run ${word(at)} first.`) =>
  `[str-${at}] helpful=0 harmful=0 :: ${text}\n\n`;
const besideBullet = (text) => (size) => `${bullet(0)}- An item\n\n${text(size)}\n`;

export const PLAYBOOKS = {
  ...mapped(
    TEXTS,
    (text) => (size) =>
      numbered(size, (at) =>
        bullet(at, `${at} ${text(15_000).replaceAll("\n", "\n  ")}`.slice(0, 19_000)),
      ),
  ),
  "one line": besideBullet(TEXTS.letters),
  "one line of [": besideBullet(TEXTS["["]),
  "one line of >": besideBullet((size) => filled(">", size)),
  "one bullet": (size) => bullet(0, TEXTS.dots(size)),
  bullets: (size) => numbered(size, bullet),
  sections: (size) => numbered(size, (at) => `## ${word(at)}\n\n${bullet(at)}`),
  tags: (size) => `[str-1] tags=${numbered(size, (at) => `${word(at)},`)} :: Run it.\n`,
  fences: (size) => bullet(0) + numbered(size, (at) => `${"`".repeat(at + 3)}\n${"\n".repeat(at)}`),
  "list items": (size) => numbered(size, (at) => `- Run ${word(at)} before each of the builds.\n`),
  "one list item": besideBullet((size) => `- ${filled("and a few more words\n", size)}`),
};

const trailer = (at, ops) =>
  `Ace-Delta: ${JSON.stringify({ v: 1, id: `d${at}`, playbook: "default", kind: "edit", ops })}\n`;
const add = (at, text = "Run it.") => ({ op: "add", id: `str-${at}`, section: "Strategies", text });

export const MESSAGES = {
  ...mapped(TEXTS, (text) => (size) => text(size / 2) + trailer(0, [add(0, text(size / 2))])),
  trailers: (size) => numbered(size, (at) => trailer(at, [add(at)])),
  ops: (size) => trailer(0, list(size, add)),
  "damaged ops": (size) =>
    trailer(
      0,
      list(size, () => ({ op: "add" })),
    ),
  "damaged trailers": (size) => numbered(size, (at) => `Ace-Delta: {"v":${at + 2}}\n`),
  "open brackets": (size) => `Ace-Delta: {"a":${filled("[", size)}`,
};

const harmful = (at) => `[str-${at}] helpful=0 harmful=3 :: Skip ${word(at)} before a build.\n\n`;

export const UNREFINED = {
  bullets: PLAYBOOKS.bullets,
  copies: (size) => numbered(size, (at) => bullet(at, "Run the linter before each build.")),
  "pairs of copies": (size) => numbered(size, (at) => bullet(at, `Run ${word(at >> 1)} first.`)),
  "harmful bullets": (size) => numbered(size, harmful),
  "harmful sections": (size) => numbered(size, (at) => `## ${word(at)}\n\n${harmful(at)}`),
};
