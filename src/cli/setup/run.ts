import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { AceError, orError } from "../../errors.js";
import { branchName, currentRef } from "../../git/refs.js";
import { git } from "../../git/repository.js";
import { type FoundAgents, findAgents } from "../../integrations/setup/agents.js";
import { type NextCommand, nextCommand } from "../../integrations/status/next.js";
import { repositoryStatus } from "../../integrations/status/status.js";
import { stopWritingCaches } from "../../store/cache.js";
import { locatePlaybook } from "../../store/location.js";
import { openStore, type Store } from "../../store/store.js";
import { realPath } from "../../system/files.js";
import { hint, hintOptions } from "../../system/hint.js";
import { onceEach } from "../../text/once-each.js";
import { init } from "../../workflows/init.js";
import { where } from "../command.js";
import { printJson } from "../output.js";
import { describeSetup } from "../views/edit.js";
import {
  describeCommitting,
  describeFound,
  describeInit,
  describeOutcome,
  describePlan,
  describeWhatNext,
} from "../views/setup.js";
import { blockStep, hooksStep } from "./give.js";
import { Guide, type GuideMode, Unanswered } from "./guide.js";
import { learnStep, reviewStep } from "./learn.js";
import { modelStep, namedModel } from "./model.js";
import { noteFailure, type SetupArguments, type SetupState } from "./state.js";

export async function runSetup(args: SetupArguments): Promise<void> {
  const state = startingState(args);
  const { guide, report, hints } = state;
  if (report.dryRun) stopWritingCaches();
  let isFinished = false;
  try {
    isFinished = await takeSteps(state);
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    process.exitCode ||= 1;
    guide.show("");
  } finally {
    guide.terminal?.close();
  }
  guide.show("");
  if (report.dryRun) guide.disclose(...describePlan(args));
  else {
    report.toCommit = await uncommitted(state);
    if (isFinished) report.next = await nextAfterSetup(state);
    else guide.say(`Stopped. What was done is kept, and ${hint("setup", hints)} does the rest.`);
    if (isFinished) guide.say(describeOutcome(report));
    guide.show(describeCommitting(report.toCommit));
    if (isFinished) guide.say(...describeWhatNext(report, hints));
  }
  if (args.json) printJson(report);
}

function modeOf({ dryRun, yes, json }: SetupArguments): GuideMode {
  if (dryRun) return "plan";
  if (yes) return "yes";
  return !json && process.stdin.isTTY && process.stdout.isTTY ? "ask" : "plan";
}

function startingState(args: SetupArguments): SetupState {
  const given = where(args);
  const open = { ...given, warn: onceEach(given.warn) };
  const location = locatePlaybook(open.cwd, open.playbook);
  if (args.into && args.block === false)
    throw new AceError("usage", "Give --into or --no-block, not both.");
  // Every session below it would count as this repository's, and its hooks would run in every project.
  if (location.root === realPath(homedir()))
    throw new AceError(
      "usage",
      `${location.inRepository ? "This repository is" : "This is"} your home folder. Run \`ace setup\` in a project that has a repository of its own.`,
    );
  const guide = new Guide(modeOf(args), Boolean(args.json));
  return {
    args,
    open,
    location,
    hints: hintOptions(location),
    guide,
    report: {
      dryRun: guide.mode === "plan",
      playbook: location.path,
      agents: [],
      init: null,
      model: null,
      estimate: null,
      learned: null,
      review: null,
      blocks: [],
      hooks: [],
      toCommit: [],
      next: null,
      errors: [],
    },
  };
}

/** False if the person declined the playbook, which every other step needs. */
async function takeSteps(state: SetupState): Promise<boolean> {
  const { open, guide, location, report } = state;
  const named = await namedModel(state);
  let store = location.inRepository ? await openStore(open) : null;
  guide.say(
    "ace draws lessons from your coding agents' sessions in this project, and gives the agents those that you accept.",
    guide.terminal && "It asks before each step. Enter takes the usual answer, and Ctrl-C stops.",
  );
  // Sessions are known by their repository, so without one they are looked for once it is made.
  let found = store && (await look(state, store));
  if (!(await playbookStep(state, store))) return false;
  if (!report.dryRun) store ??= await openStore(open);
  found ??= await look(state, store);

  const choice = await modelStep(state, store, found, named);
  for (const step of [
    () => learnStep(state, store, found, choice),
    () => reviewStep(state, store),
    () => blockStep(state, found),
    () => hooksStep(state, store, found, choice),
  ]) {
    const failure = await orError(step);
    if (failure) noteFailure(state, failure);
  }
  return true;
}

async function look(
  { args, open, guide, report }: SetupState,
  store: Store | null,
): Promise<FoundAgents> {
  const search = { home: homedir(), env: open.env, since: args.since, only: args.agent };
  const found = await findAgents(store, search);
  report.agents = found.agents;
  guide.show("");
  guide.say(...describeFound(found, args));
  return found;
}

async function playbookStep(
  { open, guide, report }: SetupState,
  store: Store | null,
): Promise<boolean> {
  guide.heading("1. The playbook");
  const planned = await init({ ...open, dryRun: true });
  const branch = store && branchName(await currentRef(store.repo));
  const { explanation, action } = describeInit(planned, branch);
  guide.say(explanation, action && report.dryRun && `Would ${action}.`);
  if (!action || report.dryRun) {
    report.init = planned;
    return true;
  }
  const question = `${action.charAt(0).toUpperCase()}${action.slice(1)}?`;
  if (!(await guide.confirm(question, !planned.createdRepository))) return false;
  report.init = await init(open);
  guide.say(
    report.init.createdRepository && "Made a Git repository here.",
    ...describeSetup(report.init),
    report.init.registeredDriver && "Git now merges the playbook by lesson in this clone.",
  );
  return true;
}

/** Those of the block's and the hooks' files that differ from the last commit, and are not ignored. */
async function uncommitted({ report, open, location }: SetupState): Promise<string[]> {
  const { root } = location;
  const files = [
    ...report.blocks.map(({ file }) => resolve(open.cwd, file)),
    ...report.hooks.flatMap(({ files }) => files.map((file) => join(root, file))),
  ]
    .map((file) => relative(root, realPath(file)))
    .filter((file) => !/^\.\.[\\/]/.test(file));
  if (files.length === 0) return [];
  const listing = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--"];
  const entries = (await git(location, [...listing, ...files])).split("\0").filter(Boolean);
  return entries.map((entry) => relative(realPath(open.cwd), join(root, entry.slice(3))));
}

/** A step that was declined a moment ago is not suggested again. */
async function nextAfterSetup({ open, location }: SetupState): Promise<NextCommand | null> {
  const status = await repositoryStatus({ ...open, playbook: location.file });
  // Setup names the files to commit itself, with those of the hooks.
  for (const block of status.playbooks.flatMap(({ blocks }) => blocks)) block.uncommitted = null;
  const next = nextCommand(status);
  return next?.command.startsWith("ace setup") ? null : next;
}
