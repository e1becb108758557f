import type { Repository } from "../git/repository.js";
import type { Mention } from "./mentions.js";

/** A mention, and the commit in which its bullet got its text. */
export interface DatedMention {
  mention: Mention;
  written: string;
}

/** The repository as it is now, and the commits that have led there. */
export interface Period {
  repo: Repository;
  tip: string;
  /** The files at `tip`. */
  files: readonly string[];
  range: readonly string[];
}

export interface Gone {
  kind: "file" | "folder" | "script";
  renamedTo: string | null;
}
