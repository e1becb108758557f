import type { Survivors } from "../playbook/apply.js";
import { Authorship } from "../playbook/authorship.js";
import { type Bullet, whyHidden } from "../playbook/bullet.js";
import { BulletIndex } from "../playbook/bullet-index.js";
import type { Delta } from "../playbook/delta.js";
import type { Draft } from "../playbook/draft.js";
import type { ParsedPlaybook } from "../playbook/parse.js";
import { type SectionKind, sectionsOf } from "../playbook/sections.js";
import { CopiedSteps, type TaughtSteps, taughtBy } from "./copied-steps.js";
import type { Intent } from "./curate.js";
import { failuresMet } from "./failures-met.js";
import { type Job, type Proposal, sourceOf } from "./job.js";
import { Ledger, type LedgerEntry } from "./ledger.js";
import type { Lesson } from "./lesson.js";
import { keyOf, Origins } from "./patterns/origins.js";
import { rejectedOrigin, rejectionOf } from "./rejected.js";
import { givesSameAdvice, Instructions, saysGist } from "./said-already.js";
import { foldersBeyond } from "./scopes/site.js";
import { type Present, type Settled, settle } from "./settle.js";

/** What one branch holds of a playbook. */
export interface BranchFacts {
  playbook: ParsedPlaybook;
  rejected: readonly Bullet[];
  deltas: readonly Delta[];
}

/** What counts though the branch does not have it, as what the checked-out one has decided. */
interface OtherFacts {
  rejected?: readonly Bullet[];
  read?: readonly LedgerEntry[];
  /** Called only once there is a run that could be a fork. */
  taught?: () => readonly TaughtSteps[];
  /** The ids of bullets that may have been rejected, with the keys of the patterns that gave them. */
  proposed?: readonly { id: string; key: string }[];
  /** The text of the repository's instruction files, by their paths. */
  instructions?: () => ReadonlyMap<string, string>;
  /** The ids that tracked blocks held at a time. */
  inBlocksAt?: (time?: string) => string[];
}

interface StateSettings {
  sections?: readonly SectionKind[];
  margin: number;
  keepEvidence: boolean;
  /** Whether the branch is a review branch. */
  forReview?: boolean;
}

/** The live bullets, the rejections and the learned sources, indexed. It needs no repository. */
export class PlaybookState {
  readonly index = new BulletIndex();
  readonly rejections = new BulletIndex();
  playbook: ParsedPlaybook;
  private readonly alsoRejected: readonly Bullet[];
  /** Every run that has been read, with a lesson or without, or is being read now. */
  private readonly read: Ledger;
  /** The runs that the branch has a delta from. */
  private landed = new Ledger();
  private readonly taught: () => readonly TaughtSteps[];
  private copiedSteps: CopiedSteps | undefined;
  private authorship = new Authorship();
  private origins = new Origins();
  private readonly proposed: OtherFacts["proposed"];
  private readonly inBlocksAt: OtherFacts["inBlocksAt"];
  private readonly instructions: Instructions;

  constructor(
    branch: BranchFacts,
    readonly settings: StateSettings,
    {
      rejected = [],
      read = [],
      taught = () => [],
      proposed,
      instructions,
      inBlocksAt,
    }: OtherFacts = {},
  ) {
    this.playbook = branch.playbook;
    this.alsoRejected = rejected;
    this.taught = taught;
    this.proposed = proposed;
    this.inBlocksAt = inBlocksAt;
    this.instructions = new Instructions(instructions ?? (() => new Map()));
    this.read = new Ledger([...branch.deltas, ...read]);
    this.moveTo(branch);
  }

  /** Others may have committed, so this comes before each batch of commits. */
  moveTo({ playbook, rejected, deltas }: BranchFacts): void {
    this.playbook = playbook;
    this.landed = new Ledger(deltas);
    this.authorship = new Authorship(deltas);
    this.origins = new Origins(deltas, this.proposed);
    this.index.reset(playbook.bullets);
    this.rejections.reset([...this.alsoRejected, ...rejected]);
  }

  get sections(): readonly SectionKind[] {
    return sectionsOf(this.playbook, this.settings.sections);
  }

  /** What an agent is given. */
  shown(): Bullet[] {
    return this.playbook.bullets.filter((bullet) => !whyHidden(bullet, this.settings.margin));
  }

  /** How many of the run's raw records this Reflector has read. */
  learnedTo({ run, feedback, again }: Job, reflector: string): number {
    return again ? 0 : this.read.learnedTo(run, { reflector, feedback });
  }

  /** The places of the run's steps that this Reflector has read in another run. */
  copiedIn({ run, feedback, again }: Job, reflector: string): Set<number> {
    if (!run.marks) return new Set();
    // What a run taught on another branch does not count here.
    this.copiedSteps ??= new CopiedSteps(this.taught().filter((each) => this.read.has(each, each)));
    return again ? new Set() : this.copiedSteps.in(run, { reflector, feedback });
  }

  /** A repeat of this job, later in the input, is then known. */
  markRead(job: Job, reflector: string): void {
    this.read.add({ reflector, feedback: job.feedback, source: sourceOf(job) });
    if (job.run.marks) this.copiedSteps?.add(taughtBy(job, reflector));
  }

  /** Whether another process has committed this very reading. */
  hasLanded({ job: { run, feedback, again }, reflector }: Proposal): boolean {
    return !again && this.landed.has(run, { reflector, feedback });
  }

  /** Whether this Reflector has read that very snapshot of a run. */
  hasRead(source: { digest: string }, reflector: string): boolean {
    return this.read.has({ source }, { reflector });
  }

  /** Whether a failure has given a bullet that is still in the playbook. */
  hasBulletFor(signature: string): boolean {
    return this.origins.of(signature).some(({ id }) => this.index.get(id));
  }

  /** Whether a pattern's lesson is one that nobody has written, decided on or pruned. */
  isNews(lesson: Lesson): boolean {
    const { index, rejections, origins } = this;
    const { runs = 0, last = "" } = lesson.seen ?? {};
    const isSettled = origins
      .of(keyOf(lesson))
      .some(
        ({ id, seen }) => index.get(id) ?? (seen && seen.runs >= runs && (seen.last ?? "") >= last),
      );
    return !(
      isSettled ||
      rejectedOrigin(lesson, { index, rejections, origins }) ||
      rejectionOf(lesson.text, { index, rejections }) ||
      index.covering(lesson.text) ||
      index.nearest(lesson.text).some(({ text }) => saysGist(text, lesson))
    );
  }

  /** Whether a pattern has by now been seen outside the scope of the bullet that it gave. */
  hasSpread(lesson: Lesson): boolean {
    const given = this.origins.of(keyOf(lesson)).flatMap(({ id }) => this.index.get(id) ?? []);
    const isBeyond = (folder: string): boolean =>
      given.every((bullet) => foldersBeyond(bullet, { folders: [folder] }).length > 0);
    return (
      given.some(({ text }) => givesSameAdvice(text, lesson)) &&
      (lesson.site?.folders ?? []).some(isBeyond)
    );
  }

  settle(proposal: Proposal, draft: Draft, survivors: Survivors): Settled {
    const { run } = proposal.job;
    const judged = this.landed.judgedBy(run);
    for (const id of [...this.judgedByFamily(proposal), ...this.origins.supportedBy(run.source.id)])
      judged.add(id);
    const had = [...(proposal.had ?? []), ...(this.inBlocksAt?.(run.trajectory.time) ?? [])];
    const present = this.present(draft, survivors, judged);
    return settle({ ...proposal, had }, present, failuresMet(proposal));
  }

  /** For lessons that rest on several runs, which cast no vote. */
  settleAcross(intents: readonly Intent[], draft: Draft, survivors: Survivors): Settled {
    return settle({ intents, votes: [] }, this.present(draft, survivors, new Set()));
  }

  private present(draft: Draft, survivors: Survivors, judged: ReadonlySet<string>): Present {
    const { index, rejections, sections, origins, instructions } = this;
    const { keepEvidence, margin, forReview: isForReview = false } = this.settings;
    const isPersons = (bullet: Bullet): boolean => this.authorship.isPersons(bullet);
    const hasPersonsScope = (bullet: Bullet): boolean => this.authorship.hasPersonsScope(bullet);
    const facts = { draft, survivors, index, rejections, sections, origins, instructions, judged };
    return { ...facts, keepEvidence, margin, isPersons, hasPersonsScope, isForReview };
  }

  /** Where nothing says which steps are copies, as in another clone, forks have one say between them. */
  private judgedByFamily({ job, reflector }: Proposal): string[] {
    const { run, feedback, again, learnedTo } = job;
    if (learnedTo) return [];
    const wasCompared = ({ source }: LedgerEntry): boolean | undefined =>
      source && run.marks && !again && this.copiedSteps?.covers(source, { reflector, feedback });
    const others = this.landed.familyOf(run).filter((entry) => !wasCompared(entry));
    return others.flatMap(({ ops = [] }) => ops.map(({ id }) => id));
  }

  /** Takes in a delta that has been applied to `draft`. */
  record(delta: Delta, draft: Draft): void {
    this.landed.add(delta);
    this.authorship.add(delta);
    this.origins.add(delta);
    for (const bullet of delta.ops.flatMap(({ id }) => draft.get(id) ?? [])) this.index.put(bullet);
  }
}
