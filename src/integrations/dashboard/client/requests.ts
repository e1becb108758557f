import { byId } from "./page.js";

/** The request got no reply, so the server may or may not have had it. */
export class NoAnswer extends Error {
  constructor() {
    super("ace serve does not answer.");
  }
}

export function askForToken(): void {
  sessionStorage.removeItem("token");
  byId("content").hidden = true;
  byId("sign-in").hidden = false;
  document.querySelector("dialog")?.close();
  byId("token").focus();
}

/** Gives the reply's text. With a body it is a POST. */
export async function call(path: string, body?: object): Promise<string> {
  const headers = { authorization: `Bearer ${sessionStorage.getItem("token")}` };
  const { status, text } = await fetch(path, {
    headers,
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch(() => Promise.reject(new NoAnswer()));
  if (status === 200) return text;
  if (status === 401) {
    askForToken();
    throw new Error("That token is not the one that ace serve wants.");
  }
  const isOwn = text.startsWith('{"error":');
  throw new Error(isOwn ? JSON.parse(text).error.message : `The reply had status ${status}.`);
}
