import { rmSync } from "node:fs";
import { localPath, type Repository } from "../git/repository.js";
import { listIfPresent, readIfPresent, writeAtomically } from "../system/files.js";
import { asObject, parseIfJson } from "../text/json.js";

const QUEUE_VERSION = 1;

/** Work that is not done yet, one file to an item. Whatever goes in must be redacted already. */
export class Queue<Item extends object> {
  constructor(
    private readonly repo: Repository,
    private readonly folder = "queue",
  ) {}

  /** Without `flush`, the item outlasts a kill, but maybe not a power cut. */
  put(key: string, item: Item, { flush = true } = {}): void {
    const json = JSON.stringify({ v: QUEUE_VERSION, ...item });
    writeAtomically(this.path(key), json, { mode: 0o600, flush });
  }

  remove(key: string): void {
    rmSync(this.path(key), { force: true });
  }

  keys(): string[] {
    const files = listIfPresent(localPath(this.repo, this.folder));
    return files.filter((file) => file.endsWith(".json")).map((file) => file.slice(0, -5));
  }

  /** Undefined if another process has finished it, or if it cannot be read, which is reported. */
  get(key: string, report: (message: string) => void): Item | undefined {
    const bytes = readIfPresent(this.path(key));
    if (!bytes) return undefined;
    const { v, ...item } = asObject(parseIfJson(bytes.toString()));
    if (v === QUEUE_VERSION) return item as Item;
    report(
      `${this.path(key)} is ${typeof v === "number" ? "from a newer ace" : "damaged"}. It is left alone.`,
    );
    return undefined;
  }

  private path(key: string): string {
    return localPath(this.repo, this.folder, `${key}.json`);
  }
}
