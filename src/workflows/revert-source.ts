import { basename } from "node:path";
import { AceError } from "../errors.js";
import type { Delta } from "../playbook/delta.js";
import type { Change } from "../store/history.js";
import { type HintOptions, hint } from "../system/hint.js";
import { counted } from "../text/plain.js";

type NamedSource = NonNullable<Delta["sources"]>[number];

export interface SourceUndo {
  /** What the log taught alone, and the patterns that too few other runs support. */
  changes: Change[];
  /** The source ids of its runs. */
  ids: string[];
  notes: string[];
}

const LEAST_RUNS = 2;

/** What to undo, so that a log has taught nothing. `withdrawn` are the runs that were reverted before. */
export function taughtBySource(
  history: readonly Change[],
  { wanted, place }: { wanted: string; place: string },
  withdrawn: ReadonlySet<string>,
  hints: HintOptions = {},
): SourceUndo {
  const chosen = new Set(sourcesNamed(history, wanted, place, hints));
  const ids = [...new Set([...chosen].map(({ id }) => id))];
  const reverted = new Set(history.flatMap(({ delta }) => delta?.reverts ?? []));
  const isGone = ({ id }: NamedSource): boolean => ids.includes(id) || withdrawn.has(id);
  const notes: string[] = [];
  const changes = history.filter((change) => {
    const { delta, ops } = change;
    if (!sourcesOf(change).some((source) => chosen.has(source))) return false;
    if (!delta?.sources) return true;
    const added = ops.find((op) => op.op === "add");
    const later = history.flatMap(({ delta: other, ops }) => {
      const recurs = ops.some(
        (op) => op.op === "vote" && op.id === added?.id && op.basis === "recurred",
      );
      return recurs && other?.source && !reverted.has(other.id) ? other.source : [];
    });
    const named = new Set(
      [...delta.sources, ...later].filter((each) => !isGone(each)).map(({ id }) => id),
    );
    // The trailer names only the newest of very many.
    const others = named.size + Math.max(0, (added?.seen?.runs ?? 0) - delta.sources.length);
    if (others >= LEAST_RUNS && !reverted.has(delta.id))
      notes.push(`${ops[0]?.id} stays, as ${counted(others, "other run")} support it.`);
    return others < LEAST_RUNS;
  });
  return { changes, ids, notes };
}

export function isFromSource(change: Pick<Change, "delta">, wanted: string): boolean {
  return sourcesOf(change).some((source) => isNamed(source, wanted));
}

function isNamed({ name, id }: NamedSource, wanted: string): boolean {
  return name === basename(wanted) || (wanted.length >= 6 && id.startsWith(wanted));
}

function sourcesOf({ delta }: Pick<Change, "delta">): NamedSource[] {
  const teaches = delta?.kind === "learn" || delta?.kind === "import";
  return teaches ? (delta.sources ?? (delta.source ? [delta.source] : [])) : [];
}

function sourcesNamed(
  history: readonly Change[],
  wanted: string,
  place: string,
  hints: HintOptions,
): NamedSource[] {
  const name = basename(wanted);
  const matching = history.flatMap(sourcesOf).filter((each) => isNamed(each, wanted));
  if (matching.length === 0)
    throw new AceError(
      "not-found",
      `No log with the name or source id ${wanted} has taught on this branch. ${hint("log", hints)} shows both.`,
    );
  const fromThere = matching.filter((each) => each.place === place);
  const chosen = fromThere.length > 0 ? fromThere : matching;
  const byName = chosen.filter((each) => each.name === name);
  if (new Set(byName.map((each) => each.place ?? each.id)).size > 1)
    throw new AceError(
      "usage",
      `Several logs are named ${name}. Give the path that one was learned from, or a source id from ${hint("log", hints)}.`,
    );
  return chosen;
}
