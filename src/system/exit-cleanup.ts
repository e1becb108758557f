import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const chores = new Set<() => void>();

function doChores(): void {
  for (const chore of chores) chore();
}

/** For what a `finally` would miss on Ctrl-C. The function that it returns calls the chore off. */
export function onExit(chore: () => void): () => void {
  if (chores.size === 0) process.on("exit", doChores);
  chores.add(chore);
  return () => {
    chores.delete(chore);
    if (chores.size === 0) process.off("exit", doChores);
  };
}

export async function withTemporaryFile<Result>(
  name: string,
  content: string,
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), "ace-"));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  const forget = onExit(remove);
  try {
    writeFileSync(join(folder, name), content);
    return await use(join(folder, name));
  } finally {
    forget();
    remove();
  }
}
