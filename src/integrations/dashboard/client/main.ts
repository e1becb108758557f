// Runs in the browser. The server writes every panel, and this only puts them in place.

import { byId } from "./page.js";
import { Panel } from "./panel.js";
import { askForToken, call } from "./requests.js";
import { hasUnsaved, isBusy, markBusy, saveInTurn } from "./saving.js";

const POLL_MS = 1500;

const search = byId<HTMLInputElement>("search");
const sort = byId<HTMLSelectElement>("sort");
const dialog = document.querySelector("dialog") as HTMLDialogElement;

let version = "";
let storyId = "";
let asking = Promise.resolve(false);

const bullets = new Panel(
  "bullets",
  () => "bullets",
  markBusy,
  () => ({ q: search.value, sort: sort.value }),
);
const pending = new Panel("pending", () => "pending", showWaiting);
const story = new Panel("story", () => `story/${encodeURIComponent(storyId)}`, markBusy);
const report = new Panel("report", () => "report", moveFiguresDown);

function showWaiting(root: HTMLElement): void {
  byId("waiting").textContent =
    ` (${root.querySelector<HTMLElement>(".pager")?.dataset.total ?? 0})`;
  markBusy();
}

/** The report's opening stays at the top, and the rest goes below the lists. */
function moveFiguresDown(root: HTMLElement): void {
  byId("figures").replaceChildren(...root.querySelectorAll(":scope > :not(.answer)"));
}

/** Whether the server answered. If it did not, the page says so until it does. */
async function askVersion(): Promise<boolean> {
  if (!sessionStorage.getItem("token")) return false;
  const notice = byId("unreachable");
  try {
    const session = JSON.parse(await call("/api/context/session"));
    version = session.version;
    byId("title").textContent = session.playbook;
    document.title = `${session.playbook}: ace`;
    byId("place").textContent = `Votes and decisions are committed on ${session.branch}.`;
    notice.hidden = byId("sign-in").hidden = true;
    byId("content").hidden = false;
    return true;
  } catch (error) {
    const stale = byId("content").hidden ? "" : " This page may be out of date.";
    const words = (error as Error).message + stale;
    // A screen reader would read the same alert again at each poll.
    if (notice.textContent !== words) notice.textContent = words;
    notice.hidden = false;
    return false;
  }
}

async function refresh(): Promise<void> {
  // One at a time, so that an older version never follows a newer one.
  asking = asking.then(askVersion);
  if (!(await asking)) return;
  const lists = [pending, bullets, ...(dialog.open ? [story] : [])];
  const updates = lists.map((panel) => panel.update(version));
  // The report is the slowest, and no button waits for it.
  void report.update(version);
  await Promise.all(updates);
}

async function press(button: HTMLButtonElement): Promise<void> {
  const { action, id = "", key = "", branch, page } = button.dataset;
  const label = button.ariaLabel ?? "";
  switch (action) {
    case "go":
      (byId(id).closest("section") as HTMLElement).scrollIntoView();
      return byId(id).focus({ preventScroll: true });
    case "page":
      return [bullets, pending, story]
        .find(({ root }) => root.contains(button))
        ?.turnTo(Number(page), version);
    case "story":
      storyId = id;
      story.clear();
      await story.update(version);
      return dialog.showModal();
    case "helpful":
    case "harmful":
      return saveInTurn({ key, label, route: "vote", body: { id, verdict: action } }, refresh);
    case "accept":
    case "reject": {
      const body = { id, verdict: action, ...(branch && { branch }) };
      return isBusy(key) ? undefined : saveInTurn({ key, label, route: "decide", body }, refresh);
    }
    case "undo":
      if (!isBusy(key)) await saveInTurn({ key, label, route: "undo", body: { id } }, refresh);
  }
}

function poll(): void {
  setTimeout(() => (document.hidden ? poll() : refresh().finally(poll)), POLL_MS);
}

function signIn(token: string | null): void {
  if (token) sessionStorage.setItem("token", token);
  if (sessionStorage.getItem("token")) void refresh();
  else askForToken();
}

/** A fragment is never sent to a server, and it is taken out of the address bar at once. */
function signInByLink(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  history.replaceState(null, "", location.pathname);
  signIn(token);
}

document.addEventListener("click", ({ target, detail }) => {
  const button = (target as HTMLElement).closest("button");
  if (!button || button.ariaDisabled === "true") return;
  // A double click is one vote, and must not decide the item that moves under the pointer.
  if (detail < 2 || button.dataset.action === "page") void press(button);
});
document.addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLInputElement) return;
  // A key that is held down would vote many times.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (dialog.open || event.repeat) return;
  if (event.key === "/") {
    event.preventDefault();
    search.focus();
  } else if (event.key === "z" && (event.ctrlKey || event.metaKey)) {
    // The browser's own undo would take back what was typed in the search box.
    event.preventDefault();
    if (!hasUnsaved()) document.getElementById("undo")?.click();
  }
});
search.addEventListener("input", () => bullets.turnTo(1, version));
sort.addEventListener("change", () => bullets.turnTo(1, version));
dialog.addEventListener("close", () => {
  // The button that opened the story may have been written anew since.
  const opener = `[data-key="${CSS.escape(`story ${storyId}`)}"]`;
  if (!bullets.root.contains(document.activeElement))
    bullets.root.querySelector<HTMLElement>(opener)?.focus();
});
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(byId<HTMLInputElement>("token").value.trim());
});
addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
addEventListener("hashchange", signInByLink);
poll();
signInByLink();
