import { fileURLToPath } from "node:url";

/** A file that the build made. All of the bundle's chunks stand in one folder. */
export function builtFile(name: "cli.js" | "dashboard.js" | "demo-agent.js"): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

/** The `ace` command itself, which has quick ways round the bundle. */
export function commandFile(): string {
  return fileURLToPath(new URL("../bin/ace.js", import.meta.url));
}

/** What npx has fetched is not on PATH afterwards, and npm may delete it. */
export function isFromNpx(): boolean {
  return import.meta.url.includes("/_npx/");
}

/** For sh, with which Git runs aliases and merge drivers on every system. */
export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
