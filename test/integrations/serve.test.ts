import { request } from "node:http";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { needs } from "../support/programs.js";
import { served } from "../support/project.js";
import { ACE, Sandbox } from "../support/sandbox.js";

const HOSTILE = '<img src=x onerror="document.title=1">';
const TEXT = `## Money\n\n[a-1] helpful=3 harmful=0 tags=db :: Keep amounts in \`cents\`.\n\n[a-2] helpful=0 harmful=1 :: Refund by ${HOSTILE}.\n`;
const runOf = (rule) => ({
  task: rule,
  steps: [{ type: "tool", name: "search", output: rule, failed: true }],
});

async function started(env = {}) {
  const box = (await Sandbox.withPlaybook(TEXT)).at(".", env);
  const server = await served(box);
  const call = (path, body?, headers = {}) =>
    new Promise((resolve, reject) => {
      const options = {
        method: body ? "POST" : "GET",
        headers: { authorization: `Bearer ${server.token}`, ...headers },
      };
      request(new URL(path, `${server.url}/api/context/`), options, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        resolve({
          status: response.statusCode,
          text,
          json: /^[[{]/.test(text) && JSON.parse(text),
        });
      })
        .on("error", reject)
        .end(typeof body === "object" ? JSON.stringify(body) : body);
    });
  return { box, call, ...server };
}

test("every route reads what the commands do, and each write is a commit here", async () => {
  const { box, call } = await started();
  const get = async (path) => (await call(path)).json;
  expect(await get("playbook")).toMatchObject({
    sections: ["Money"],
    bullets: await box.json(["list"]),
  });
  for (const filter of ["tag=db", "min_confidence=0.6", "q=amount", "section=money&limit=1"])
    expect(await get(`playbook/items?${filter}`), filter).toMatchObject([{ id: "a-1" }]);
  expect(await get("playbook/items/a-1")).toMatchObject({
    helpful: 3,
    history: [{ ops: [{ op: "add" }] }],
  });
  expect((await get("playbook/context?query=cents")).text).toBe(
    await box.ok(["render", "--query", "cents"]),
  );
  const writes = {
    "playbook/feedback": [{ id: "a-2", helpful: false }, "Vote on a-2: harmful +1"],
    "playbook/prune": [{}, "Prune: Refund"],
    "playbook/insights": [{ text: "Round last.", section: "Money" }, "Add: Round last."],
    learn: [runOf("limit must be at most 100"), "Learn: When calling"],
  };
  for (const [path, [body, subject]] of Object.entries(writes)) {
    expect((await call(path, body)).status).toBe(200);
    expect(box.git("log", "-1", "--format=%s")).toContain(subject);
  }
  expect((await call("playbook/items/a-2")).status).toBe(410);
  expect(await get("session")).toMatchObject({
    branch: "main",
    head: box.head(),
    writes: { length: 4 },
  });
  expect(await get("learning/report")).toEqual(await box.json(["report"]));
});

test("a request with no token, a foreign Host or Origin, or bad input is refused", async () => {
  const { box, call, url, printed } = await started({ ACE_TOKEN: "for-the-test" });
  const [head, vote] = [box.head(), { id: "a-1", helpful: true }];
  expect(printed).not.toContain("for-the-test");
  for (const [status, ...args] of [
    [401, "playbook", undefined, { authorization: "" }],
    [401, "/dashboard/bullets", undefined, { authorization: "" }],
    [401, "playbook/feedback", vote, { authorization: "Bearer wrong" }],
    [403, "playbook/feedback", vote, { host: `evil.example:${new URL(url).port}` }],
    [403, "playbook/feedback", vote, { origin: "http://127.0.0.1:1" }],
    [403, "/", undefined, { origin: "null" }],
    [400, "playbook/feedback", { id: "a-1", helpful: "yes" }],
    [401, "/dashboard/vote", { id: "a-1", verdict: "helpful" }, { authorization: "" }],
    [400, "/dashboard/vote", { id: "a-1", verdict: "accept" }],
    [400, "/dashboard/bullets?page=0"],
    [400, "/dashboard/bullets?sort=oldest"],
    [404, "/dashboard/decide", { id: "a-1", verdict: "reject" }],
    [404, "/dashboard/undo", { id: "a-1" }],
    [400, "playbook/insights", "{cut"],
    [400, "playbook/insights", { text: "Round last.", dryRun: true }],
    [400, "playbook/items?limit=lots"],
    [400, "learn", { odd: 1 }],
    [400, "learn", { file: "playbooks/default.md" }],
    [400, "playbook/insights?playbook=../out.md", { text: "Round last." }],
    [400, "playbook/insights", { text: "Round last.", playbook: "../out.md" }],
    [400, "learn?modelCommand=false", runOf("limit must be at most 100")],
    [404, "playbook/context?base=--output=out"],
    [404, "playbook/feedback", { id: "a-9", helpful: true }],
    [404, "playbook/items/%zz"],
    [404, "nowhere"],
    [405, "learn"],
    [413, "learn", " ".repeat(33 * 2 ** 20)],
  ])
    expect(await call(...args), `${status} ${args[0]}`).toMatchObject({
      status,
      json: { error: { message: expect.any(String) } },
    });
  expect((await call("/", undefined, { authorization: "" })).text).not.toMatch(/cents|default\.md/);
  expect((await call("playbook/feedback?dry_run=true", vote)).json).toMatchObject({ commit: null });
  expect(box.head()).toBe(head);
});

test("every reply, a refusal too, names its charset and forbids sniffing", async () => {
  const { url, token } = await started();
  for (const authorization of [`Bearer ${token}`, ""]) {
    const { headers } = await fetch(`${url}/api/context/playbook/`, { headers: { authorization } });
    expect(headers.get("content-type")).toBe("application/json; charset=utf-8");
    expect(headers.get("x-content-type-options")).toBe("nosniff");
  }
});

test("sections, tags, evidence, sources and authors are text in every panel", async () => {
  const { box, call } = await started();
  const mark = (what) => `<q/${what}>`;
  box.git("config", "user.name", "Pat &lt;q");
  box.commit(
    { "playbooks/default.md": `## ${mark("section")}\n\n[a-1] held tags=${mark("tag")} :: Hm.\n` },
    mark("subject"),
  );
  const log = runOf(`limit must be at most 100 ${mark("evidence")}`);
  await call(`learn?name=${encodeURIComponent("<q source>")}`, log);
  const paths = ["bullets", "pending", "report", "story/a-1", `story/${box.idOf("at most 100")}`];
  const panels = await Promise.all(paths.map((path) => call(`/dashboard/${path}`)));
  const markup = panels.map(({ text }) => text).join("");
  for (const what of ["/section", "/tag", "/subject", "/evidence", " source"])
    expect(markup).toContain(`&#60;q${what}&#62;`);
  expect(markup).toContain("Pat &#38;lt;q");
  expect(markup).not.toMatch(/<q|&lt;q|<img/);
});

test("the dashboard works by keyboard, follows new deltas, and keeps text as text", async (context) => {
  const executablePath = needs(context, "chromium", "google-chrome");
  const { box, url, token } = await started();
  await box.ok(
    ["learn", "--review"],
    [runOf("limit must be at most 100"), runOf("dates must be in UTC time")],
  );
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-quic", "--disable-background-networking"],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const [faults, origins] = [[], new Set()];
  page.on("pageerror", (error) => faults.push(error));
  page.on("request", (each) => origins.add(new URL(each.url()).origin));
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const sees = (selector, text) => page.locator(selector, { hasText: text }).waitFor();

  await page.goto(url);
  await page.getByLabel("The token").waitFor();
  await page.keyboard.type(`${token}\n`);
  await sees("#bullets", HOSTILE);
  await press("/");
  await page.keyboard.insertText("amoun");
  await page.locator("#bullets", { hasNotText: "Refund" }).waitFor();
  await press("Tab", "Tab", "Enter");
  await sees("dialog[open]", "Origin");
  await press("Escape", "Tab", "Enter");
  await sees("#said", "Voted a-1 helpful");
  await sees("#bullets", "4 helpful");
  expect(await page.locator(":focus").getAttribute("aria-label")).toBe("Helpful: a-1");
  await press("/", "Shift+Tab", "Shift+Tab", "Enter");
  await sees("#said", "Accepted");
  await sees("#pending", "1 item");
  await press("Tab", "Tab", "Enter");
  await sees("#pending", "Nothing is waiting");
  expect([(await box.texts()).length, (await box.json(["list", "--rejected"])).length]).toEqual([
    3, 1,
  ]);
  await box.ok(["add", "Round last."]);
  await page.getByRole("img", { name: "grew to 4 bullets" }).waitFor();

  const colours = new Set();
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    colours.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  expect([colours.size, faults, [...origins], await page.locator("img").count()]).toEqual([
    2,
    [],
    [url],
    0,
  ]);
  const linked = await browser.newPage();
  await linked.goto(`${url}/#token=${token}`);
  await linked.locator("#bullets li").first().waitFor();
  expect(linked.url()).toBe(`${url}/`);
});

test("--redact-command filters a posted lesson, and a posted log", async () => {
  const box = await Sandbox.withPlaybook(TEXT);
  const args = [
    ACE,
    "serve",
    "--port",
    "0",
    "--json",
    "--redact-command",
    "sed s/Initech/CLIENT/g",
  ];
  const { child, done } = box.start(process.execPath, args);
  onTestFinished(() => child.kill() && done);
  const { url, token } = JSON.parse(await new Promise((got) => child.stdout.once("data", got)));
  const post = async (path, body) => {
    const headers = { authorization: `Bearer ${token}` };
    const options = { method: "POST", headers, body: JSON.stringify(body) };
    return (await fetch(`${url}/api/context/${path}`, options)).text();
  };
  expect(await post("playbook/insights", { text: "Bill Initech last." })).toContain("CLIENT");
  expect(await post("learn", runOf("limit must be at most 100 for Initech"))).toContain("CLIENT");
  expect(box.git("log", "-p")).not.toContain("Initech");
});
