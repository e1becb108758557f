import { byId, element } from "./page.js";
import { call, NoAnswer } from "./requests.js";

interface Write {
  /** The `data-key` of its button. */
  key: string;
  /** Such as "Helpful: a-1". */
  label: string;
  route: "vote" | "decide" | "undo";
  body: object;
}

/** Those that are waiting, being saved, or saved and not yet shown in the panels. */
const busy: Write[] = [];
let unsaved = 0;
let lastTurn = Promise.resolve();

export const isBusy = (key: string): boolean => busy.some((write) => write.key === key);
export const hasUnsaved = (): boolean => unsaved > 0;

export function markBusy(): void {
  for (const button of document.querySelectorAll<HTMLElement>("button[data-key]"))
    button.ariaBusy = isBusy(button.dataset.key ?? "") ? "true" : null;
  const words = unsaved > 1 ? `Saving ${unsaved} changes…` : "Saving…";
  byId("saving").replaceChildren(...(unsaved > 0 ? [element("p", {}, words)] : []));
}

/** Saves after every earlier click. `refresh` brings the panels up to date. */
export async function saveInTurn(write: Write, refresh: () => Promise<void>): Promise<void> {
  busy.push(write);
  unsaved++;
  for (const line of byId("failures").querySelectorAll("p"))
    if (line.dataset.key === write.key) line.remove();
  // Undo must never seem to be for this click while it is for the one before.
  if (write.route !== "undo") byId("said").replaceChildren();
  markBusy();
  lastTurn = lastTurn.then(() => save(write));
  await lastTurn;
  unsaved--;
  markBusy();
  await refresh();
  busy.splice(busy.indexOf(write), 1);
  markBusy();
}

async function save({ key, label, route, body }: Write): Promise<void> {
  let isSent = false;
  try {
    // A browser does not tell a server that was gone from one that went before its reply.
    await call("/");
    isSent = true;
    const reply: { said: string; undo?: string | null } = JSON.parse(
      await call(`/dashboard/${route}`, body),
    );
    const line = message(`Saved. ${reply.said}`, reply.undo);
    const hadFocus = byId("said").contains(document.activeElement);
    byId("said").replaceChildren(line);
    if (hadFocus) line.querySelector("button")?.focus();
  } catch (error) {
    const line = message(
      isSent && error instanceof NoAnswer
        ? `Perhaps not saved (${label}). The connection broke before the reply, so check before you try again.`
        : `Not saved (${label}). ${(error as Error).message}`,
    );
    line.dataset.key = key;
    // It stays until it is dismissed or tried again, so that no later success covers it.
    byId("failures").append(line);
  }
}

function message(words: string, undoId?: string | null): HTMLElement {
  const line = element("p", { className: "row" }, element("span", {}, words));
  if (undoId) {
    const undo = element("button", { id: "undo", title: "Ctrl+Z", ariaLabel: "Undo" }, "Undo");
    Object.assign(undo.dataset, { action: "undo", id: undoId, key: `undo ${undoId}` });
    line.append(undo);
  }
  line.append(element("button", { ariaLabel: "Dismiss", onclick: () => line.remove() }, "×"));
  return line;
}
