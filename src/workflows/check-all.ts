import { loadConfig } from "../config/load.js";
import { orError, withRemedy } from "../errors.js";
import { locatePlaybook } from "../store/location.js";
import { findPlaybooks } from "../store/playbooks.js";
import type { StoreOptions } from "../store/store.js";
import { hint, hintOptions } from "../system/hint.js";
import { type CheckReport, type CheckRequest, check, type Finding } from "./check.js";

// A command that acts on one playbook, and does not name it.
const HINT = /`ace ((?:refine|render)\b(?:(?! -p )[^`])*)`/g;

/** A report for the playbook that is named, or else for each. One that cannot be read has a fault. */
export async function checkAll(open: StoreOptions, request: CheckRequest): Promise<CheckReport[]> {
  const { root } = locatePlaybook(open.cwd, open.playbook);
  const found = open.playbook === undefined ? await findPlaybooks({ root }) : [];
  if (found.length < 2) return [await checkOne(open, found[0]?.playbook ?? open.playbook, request)];
  // A fault in the config is no one playbook's.
  await loadConfig(root);
  const reports: CheckReport[] = [];
  for (const { path, playbook } of found) {
    const report = await orError(() => checkOne(open, playbook, request));
    reports.push(report instanceof Error ? unreadable(path, report) : report);
  }
  return reports;
}

async function checkOne(
  open: StoreOptions,
  playbook: string | undefined,
  request: CheckRequest,
): Promise<CheckReport> {
  const report = await check({ ...open, playbook }, request);
  const options = hintOptions(locatePlaybook(open.cwd, playbook));
  const findings = report.findings.map((finding) => ({
    ...finding,
    message: finding.message.replace(HINT, (_, words) => hint(words, options)),
  }));
  return { ...report, findings };
}

function unreadable(file: string, error: Error): CheckReport {
  const message = withRemedy(error);
  const finding: Finding = { file, line: 1, level: "error", kind: "unreadable", message };
  return { ok: false, playbook: file, bullets: 0, tokens: 0, findings: [finding] };
}

/** `ok` and `findings` cover them all. The name and the sizes stay the first one's. */
export function combineChecks(reports: readonly CheckReport[]): Partial<CheckReport> & {
  playbooks?: Omit<CheckReport, "findings">[];
} {
  if (reports.length === 1) return { ...reports[0] };
  return {
    ...reports[0],
    ok: reports.every(({ ok }) => ok),
    findings: reports.flatMap(({ playbook, findings }) =>
      findings.map((finding) => ({ ...finding, playbook })),
    ),
    playbooks: reports.map(({ findings: _, ...facts }) => facts),
  };
}
