import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { needs } from "../support/programs.js";
import { served } from "../support/project.js";
import { APPLES, BRIDGES, failed, PNPM_RUN, playbookOf, ran, teaching } from "../support/runs.js";
import { ACE, PLAYBOOK, Sandbox } from "../support/sandbox.js";

const CODE = "if ready:\n    go()\n\tstop()";
const FEW = playbookOf(
  `[a-1] helpful=3 harmful=0 :: Start like this:\n  \`\`\`py\n  ${CODE.replaceAll("\n", "\n  ")}\n  \`\`\``,
  "[a-2] helpful=0 harmful=1 :: Refund in cents.",
  "[a-3] helpful=0 harmful=4 :: Always guess the port.",
  "[a-4] helpful=0 harmful=0 held :: Trust the mirror.",
);
const many = (count) =>
  playbookOf(
    ...Array.from(
      { length: count },
      (_, at) =>
        `[a-${at + 1}] helpful=0 harmful=0 :: Mind ${at % 2 ? "tides" : "winds"} ${at + 1}.`,
    ),
  );
const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };

let launched: ReturnType<typeof chromium.launch> | undefined;
afterAll(async () => (await launched)?.close());

async function opened(context, box, { screen = {}, before = async (_page) => {} } = {}) {
  const executablePath = needs(context, "chromium", "google-chrome");
  launched ??= chromium.launch({
    executablePath,
    args: ["--disable-quic", "--disable-background-networking"],
  });
  const server = await served(box);
  const page = await (await launched).newPage(screen);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await before(page);
  await page.goto(`${server.url}/#token=${server.token}`);
  const sees = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const button = (name) => page.getByRole("button", { name, exact: true });
  /** Clicks, and waits until it is saved and the lists show it. */
  const saves = async (name, words) => {
    await button(name).click();
    await sees("#said", words);
    await page.locator("[aria-busy]").waitFor({ state: "detached" });
  };
  return { page, server, sees, button, saves };
}

const bulletIn = async (box, id) => (await box.json(["list"])).find((each) => each.id === id);

test("clicks made while one is saving show as busy, and are saved in turn", async (context) => {
  const box = await Sandbox.withPlaybook(FEW);
  await box.ok(["learn", "--review"], teaching(APPLES));
  const lesson = box.idOf(APPLES, "ace/learn/default");
  const { page, sees, button } = await opened(context, box);
  let release: (value?: unknown) => void;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route("**/dashboard/vote", (route) => released.then(() => route.continue()));
  await button("Helpful: a-1").dblclick();
  for (const name of ["Helpful: a-2", `Accept: ${lesson}`, "Reject: a-4", "Helpful: a-2"])
    await button(name).click();
  await sees("#saving", "Saving 5 changes");
  expect(await page.locator("[aria-busy=true]").count()).toBe(4);
  release();
  await expect.poll(() => page.locator("[aria-busy]").count(), { timeout: 60_000 }).toBe(0);
  expect(box.git("log", "-5", "--reverse", "--format=%s").split("\n")).toEqual([
    "Vote on a-1: helpful +1",
    "Vote on a-2: helpful +1",
    expect.stringContaining(APPLES.slice(0, -1)),
    expect.stringContaining("Trust the mirror"),
    "Vote on a-2: helpful +1",
  ]);
  expect((await bulletIn(box, "a-1")).helpful).toBe(4);
});

test("it says what was saved and what was not, and fetches a failed panel again", async (context) => {
  const box = (await Sandbox.withPlaybook(FEW)).at(".", { ACE_TOKEN: "for-the-test" });
  const { page, server, sees, button, saves } = await opened(context, box, {
    before: (each) => each.route("**/dashboard/{pending,report}?*", (route) => route.abort()),
  });
  await sees("#pending", "could not be loaded");
  await sees("#report", "could not be loaded");
  await page.unrouteAll();
  await sees("#pending", "Trust the mirror");
  await sees("#figures", "Most helpful");

  await page.route("**/api/context/session", (route) => route.abort());
  await saves("Helpful: a-1", "Saved. Voted a-1 helpful.");
  await sees("#unreachable", "may be out of date");
  expect(await page.locator("#failures").innerText()).toBe("");
  await page.unrouteAll();

  await page.route("**/dashboard/vote", (route) => route.fetch().then(() => route.abort()));
  await button("Helpful: a-3").click();
  await sees("#failures", "Perhaps not saved (Helpful: a-3)");
  await page.unrouteAll();

  await server.stop();
  await button("Helpful: a-2").click();
  await sees("#failures", "Not saved (Helpful: a-2). ace serve does not answer.");
  await served(box, onTestFinished, ACE, new URL(server.url).port);
  await page.locator("#unreachable").waitFor({ state: "hidden" });
  await saves("Helpful: a-2", "Saved. Voted a-2 helpful.");
  expect(await page.locator("#failures").innerText()).not.toContain("a-2");
  expect((await bulletIn(box, "a-2")).helpful).toBe(1);
});

test("code keeps its indentation, in the report too, and a hidden bullet says why", async (context) => {
  const box = await Sandbox.withPlaybook(FEW);
  const { page, sees } = await opened(context, box);
  expect(await page.locator("#bullets code.block").innerText()).toBe(CODE);
  await sees("#bullets li:has-text('guess the port')", "Hidden It has done more harm than good");
  await sees("#bullets li:has-text('mirror')", "Hidden It is not rendered until a person approves");
  expect(await page.locator("#bullets .why-hidden").count()).toBe(2);
  await box.ok(["report", "--html", "../report.html"]);
  await page.goto("about:blank");
  await page.setContent(box.read("../report.html"));
  expect(await page.locator("code.block").first().innerText()).toBe(CODE);
});

test("a vote and a decision are undone, and a rejected prune says that the bullet is kept", async (context) => {
  const box = await Sandbox.withPlaybook(`${FEW}\n[a-5] helpful=0 harmful=0 deprecated :: Old.\n`);
  await box.ok(["refine"]);
  await box.ok(["learn", "--review"], [teaching(APPLES), teaching(BRIDGES, "Other")]);
  const [apples, bridges] = [APPLES, BRIDGES].map((text) => box.idOf(text, "ace/learn/default"));
  const { page, sees, button, saves } = await opened(context, box);

  await saves("Harmful: a-2", "so it is not rendered");
  await page.keyboard.press("Control+z");
  await sees("#said", "The harmful vote on a-2 is taken back.");
  expect((await bulletIn(box, "a-2")).harmful).toBe(1);

  await saves("Reject: a-3", "Saved. Kept a-3. It is not pruned. There is no undo");
  expect(await button("Undo").count()).toBe(0);
  await saves("Accept: a-5", "Pruned a-5.");
  await saves("Undo", "a-5 is as it was before.");
  for (const verdict of ["Accept", "Reject"]) {
    await saves(`${verdict}: a-4`, `${verdict}ed a-4.`);
    await saves("Undo", "a-4 is as it was before.");
  }
  for (const [verdict, id] of Object.entries({ Accept: apples, Reject: bridges })) {
    await saves(`${verdict}: ${id}`, `${verdict}ed ${id}.`);
    await saves("Undo", `${id} is held out of the prompt, and waits for review again.`);
  }
  for (const id of ["a-4", apples, bridges]) await button(`Accept: ${id}`).waitFor();
  expect(await box.ok(["render"])).not.toMatch(/mirror|apples|bridges/);
  expect(await box.texts()).toEqual(expect.arrayContaining(["Always guess the port.", "Old."]));
  expect(await box.texts("--rejected")).toEqual([]);

  await saves(`Accept: ${bridges}`, "Accepted");
  expect(await box.ok(["render"])).toContain(BRIDGES);
  await box.ok(["revert", bridges]);
  const head = box.head();
  await button("Undo").click();
  await sees("#failures", `Not saved (Undo). ${bridges} has been changed since.`);
  expect(box.head()).toBe(head);
});

test("undo never commits a secret or an unshared lesson, or on another branch", async (context) => {
  const secret = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const box = await Sandbox.withPlaybook(playbookOf("[a-1] Hm.", `[a-2] held :: Use ${secret}.`));
  const ops = [{ op: "add", id: "a-3", section: "Strategies", text: APPLES }];
  const delta = { v: 1, id: "d", playbook: "default", kind: "learn", unreviewed: true, ops };
  box.git("switch", "-qc", "ace/learn/default");
  box.commit(
    { [PLAYBOOK]: `${box.read()}\n[a-3] helpful=0 harmful=0 :: ${APPLES}\n` },
    `Learn\n\nAce-Delta: ${JSON.stringify(delta)}`,
  );
  box.git("switch", "-q", "main");
  const { sees, button, saves } = await opened(context, box);
  await saves("Reject: a-3", /Rejected a-3.*There is no undo/);
  await saves("Reject: a-2", /still in history.*There is no undo/);
  await saves("Helpful: a-1", "Voted");
  box.git("switch", "-qc", "other");
  await button("Undo").click();
  await sees("#failures", "It was done on main.");
  expect((await bulletIn(box, "a-1")).helpful).toBe(1);
});

test("every bullet and every change can be reached, counted and sorted", async (context) => {
  const box = await Sandbox.withPlaybook(many(120));
  const votes = Array.from({ length: 110 }, (_, at) => {
    const ops = [{ op: "vote", id: "a-1", helpful: 1, harmful: 0 }];
    return `Ace-Delta: ${JSON.stringify({ v: 1, id: `v${at}`, playbook: "default", kind: "edit", ops })}`;
  });
  box.commit(
    { [PLAYBOOK]: box.read().replace("[a-1] helpful=0", "[a-1] helpful=110") },
    `Vote\n\n${votes.join("\n")}`,
  );
  await box.ok(["add", "Round last."]);
  const { page, sees, button } = await opened(context, box);
  await button("Story: a-1").click();
  for (const range of ["1–50", "51–100"]) {
    await sees("#story", `110 changes since, the latest first, showing ${range}`);
    await page.locator("#story").getByText("Next").click();
  }
  await sees("#story", "101–110");
  await sees("#story .origin", "Add Mind winds 1.");
  expect((await page.locator("#story .origin").boundingBox()).y).toBeGreaterThan(0);
  await page.keyboard.press("Escape");

  await sees("#bullets", "121 bullets, showing 1–50");
  await button("Next").press("Enter");
  await sees("#bullets", "51–100");
  await page.keyboard.press("Enter");
  await sees("#bullets", "Mind tides 120.");
  const scrolled = () => page.locator("#bullets").evaluate((panel) => panel.scrollTop);
  await button("Helpful: a-120").focus();
  expect(await scrolled()).toBeGreaterThan(0);
  await page.locator("#search").fill("tides");
  await sees("#bullets", "60 of 121 bullets, showing 1–50");
  expect(await scrolled()).toBe(0);
  await page.locator("#search").fill("");
  await page.locator("#sort").selectOption("newest");
  await sees("#bullets li:first-child", "Round last.");
});

test("effects open the page, follow the run record, and sort the bullets", async (context) => {
  const box = await Sandbox.withPlaybook(many(2));
  const stat = [failed("stat -c %s a", "stat: illegal option -- c"), ran("stat -f %z a")];
  const inMonth = (month, steps, shown?) =>
    Array.from({ length: 10 }, (_, at) => ({
      task: `Task ${month} ${at}`,
      time: `2026-0${month}-${10 + at}T09:00:00Z`,
      steps,
      shown,
    }));
  await box.ok(["learn"], [...inMonth(1, stat), ...inMonth(2, PNPM_RUN.steps)]);
  const [stopped, ignored] = [box.idOf("stat -c"), box.idOf("pnpm")];
  const { page, sees, button } = await opened(context, box);
  await sees("#bullets li:has-text('stat -c') .effect", "unknown");
  await box.ok(["learn"], inMonth(3, [stat[1], ...PNPM_RUN.steps], [stopped, ignored]));
  await sees("#report", "1 failure stopped");
  await sees("#bullets .effect", "stopped failed in 8 of 8 runs before, 0 of 10 since");
  await page.locator("#sort").selectOption("effect");
  await sees("#bullets li:first-child", ignored);
  expect(await page.locator("#bullets .effect .mark").allInnerTexts()).toEqual([
    "ignored",
    "stopped",
    "unknown",
    "unknown",
  ]);
  // These runs change no bullet, so only the run record tells the page of them.
  const head = box.head();
  await box.ok(["learn"], inMonth(4, [ran("stat -L a")], [stopped]));
  expect(box.head()).toBe(head);
  await sees("#bullets .effect", "0 of 20 since");
  await button(`Story: ${stopped}`).click();
  await page.locator("#story").getByRole("img", { name: "0 of 20 since" }).waitFor();
});

test("the first Accept is a few Tabs away, and a phone gets large buttons", async (context) => {
  const box = await Sandbox.withPlaybook(many(120));
  await box.ok(["learn", "--review"], teaching(APPLES));
  const { page, sees, button } = await opened(context, box, { screen: PHONE });
  await sees("#pending", APPLES);
  await sees("#figures", "Most helpful");
  const tops = await Promise.all(
    ["#report", "#pending", "#bullets", "#figures"].map(
      async (id) => (await page.locator(id).boundingBox()).y,
    ),
  );
  expect(tops).toEqual(tops.toSorted((a, b) => a - b));
  for (let presses = 0; presses < 4; presses++) await page.keyboard.press("Tab");
  expect(await page.locator(":focus").innerText()).toBe("Accept");
  await page.keyboard.press("Enter");
  await sees("#said", "Accepted");
  await button("Story: a-1").tap();
  await sees("dialog[open]", "Origin");
  const small = await page
    .locator("button:visible, input:visible, select")
    .evaluateAll((all) =>
      all
        .filter(({ offsetWidth, offsetHeight }) => Math.min(offsetWidth, offsetHeight) < 44)
        .map(({ outerHTML }) => outerHTML),
    );
  expect(small).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});
