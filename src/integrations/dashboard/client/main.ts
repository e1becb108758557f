// Runs in the browser. The server writes every panel, and this only puts them in place.

const POLL_MS = 1500;
const SAY_MS = 5000;

const byId = <Kind extends HTMLElement>(id: string): Kind => document.getElementById(id) as Kind;
const search = byId<HTMLInputElement>("search");
const dialog = document.querySelector("dialog") as HTMLDialogElement;

let version = "";
let storyId = "";
let sayTimer = 0;
let isWriting = false;
let refreshing = Promise.resolve();
const latestAsked = new Map<string, string>();

function say(message: string): void {
  byId("said").textContent = message;
  clearTimeout(sayTimer);
  sayTimer = setTimeout(() => byId("said").replaceChildren(), SAY_MS);
}

function attempt(work: Promise<unknown>): void {
  work.catch((error: Error) =>
    say(error instanceof TypeError ? "ace serve does not answer." : error.message),
  );
}

function askForToken(): void {
  sessionStorage.removeItem("token");
  byId("content").hidden = true;
  byId("sign-in").hidden = false;
  byId("token").focus();
}

async function call(path: string, body?: object): Promise<Response> {
  const headers = { authorization: `Bearer ${sessionStorage.getItem("token")}` };
  const response = await fetch(path, {
    headers,
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
  if (response.ok) return response;
  if (response.status !== 401) throw new Error((await response.json()).error.message);
  askForToken();
  throw new Error("That token is not the one that ace serve wants.");
}

async function fill(id: string, path: string): Promise<void> {
  const asked = `${version} ${path}`;
  latestAsked.set(id, asked);
  const markup = await (await call(`/dashboard/${path}`)).text();
  if (latestAsked.get(id) !== asked) return;
  const panel = byId(id);
  const focused = panel.contains(document.activeElement) ? document.activeElement : null;
  panel.innerHTML = markup;
  // The keyboard stays on its button. If that has gone, no other takes its place under the finger.
  const label = focused?.getAttribute("aria-label");
  if (focused)
    (
      [...panel.querySelectorAll("button")].find((each) => each.ariaLabel === label) ?? panel
    ).focus();
}

const fillBullets = (): Promise<void> =>
  fill("bullets", `bullets?q=${encodeURIComponent(search.value)}`);
const fillStory = (): Promise<void> => fill("story", `story/${encodeURIComponent(storyId)}`);

/** One at a time, so that whoever waits for it sees the panels as they now are. */
function refresh(): Promise<void> {
  refreshing = refreshing.then(catchUp, catchUp);
  return refreshing;
}

async function catchUp(): Promise<void> {
  if (!sessionStorage.getItem("token")) return;
  const session = await (await call("/api/context/session")).json();
  if (session.version === version) return;
  version = session.version;
  byId("title").textContent = session.playbook;
  document.title = `${session.playbook}: ace`;
  byId("place").textContent = `Votes and decisions are committed on ${session.branch}.`;
  await Promise.all([
    fillBullets(),
    fill("pending", "pending"),
    fill("report", "report"),
    dialog.open && fillStory(),
  ]).finally(() => {
    byId("sign-in").hidden = true;
    byId("content").hidden = false;
  });
}

async function act(action: string, id: string): Promise<void> {
  if (action === "story") {
    storyId = id;
    await fillStory();
    return dialog.showModal();
  }
  // A double click is one vote.
  if (isWriting) return;
  isWriting = true;
  try {
    const isVote = action === "helpful" || action === "harmful";
    const response = await (isVote
      ? call("/api/context/playbook/feedback", { id, helpful: action === "helpful" })
      : call("/api/context/review", { [action]: [id] }));
    const { remains = [] }: { remains?: { commits: string[] }[] } = await response.json();
    const commits = remains.flatMap((each) => each.commits).map((commit) => commit.slice(0, 7));
    const left =
      commits.length > 0 ? ` Its text is still in history, in ${commits.join(", ")}.` : "";
    await refresh();
    say(
      isVote
        ? `Voted ${id} ${action}.`
        : `${action === "accept" ? "Accepted" : "Rejected"} ${id}.${left}`,
    );
  } finally {
    isWriting = false;
  }
}

function poll(): void {
  setTimeout(() => (document.hidden ? poll() : attempt(refresh().finally(poll))), POLL_MS);
}

function signIn(token: string | null): void {
  if (token) sessionStorage.setItem("token", token);
  version = "";
  if (sessionStorage.getItem("token")) attempt(refresh());
  else askForToken();
}

/** A fragment is never sent to a server, and it is taken out of the address bar at once. */
function signInByLink(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  history.replaceState(null, "", location.pathname);
  signIn(token);
}

document.addEventListener("click", ({ target }) => {
  const { action, id } = (target as HTMLElement).closest("button")?.dataset ?? {};
  if (action && id) attempt(act(action, id));
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  search.focus();
});
search.addEventListener("input", () => attempt(fillBullets()));
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(byId<HTMLInputElement>("token").value.trim());
});
addEventListener("hashchange", signInByLink);
poll();
signInByLink();

export {};
