import type { Survivors } from "../playbook/apply.js";
import { Authorship } from "../playbook/authorship.js";
import { type Bullet, whyHidden } from "../playbook/bullet.js";
import { BulletIndex } from "../playbook/bullet-index.js";
import type { Delta } from "../playbook/delta.js";
import type { Draft } from "../playbook/draft.js";
import type { ParsedPlaybook } from "../playbook/parse.js";
import { type SectionKind, sectionsOf } from "../playbook/sections.js";
import { type Job, type Proposal, sourceOf } from "./job.js";
import { Ledger, type LedgerEntry } from "./ledger.js";
import { type Settled, settle } from "./settle.js";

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
  private authorship = new Authorship();

  constructor(
    branch: BranchFacts,
    readonly settings: StateSettings,
    { rejected = [], read = [] }: OtherFacts = {},
  ) {
    this.playbook = branch.playbook;
    this.alsoRejected = rejected;
    this.read = new Ledger([...branch.deltas, ...read]);
    this.moveTo(branch);
  }

  /** Others may have committed, so this comes before each batch of commits. */
  moveTo({ playbook, rejected, deltas }: BranchFacts): void {
    this.playbook = playbook;
    this.landed = new Ledger(deltas);
    this.authorship = new Authorship(deltas);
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

  /** A repeat of this job, later in the input, is then known. */
  markRead(job: Job, reflector: string): void {
    this.read.add({ reflector, feedback: job.feedback, source: sourceOf(job) });
  }

  /** Whether another process has committed this very reading. */
  hasLanded({ job: { run, feedback, again }, reflector }: Proposal): boolean {
    return !again && this.landed.has(run, { reflector, feedback });
  }

  settle(proposal: Proposal, draft: Draft, survivors: Survivors): Settled {
    const { index, rejections, sections } = this;
    const judged = this.landed.judgedBy(proposal.job.run);
    const present = { draft, survivors, index, rejections, sections, judged };
    const { keepEvidence, margin, forReview: isForReview = false } = this.settings;
    const isPersons = (bullet: Bullet): boolean => this.authorship.isPersons(bullet);
    return settle(proposal, { ...present, keepEvidence, margin, isPersons, isForReview });
  }

  /** Takes in a delta that has been applied to `draft`. */
  record(delta: Delta, draft: Draft): void {
    this.landed.add(delta);
    this.authorship.add(delta);
    for (const bullet of delta.ops.flatMap(({ id }) => draft.get(id) ?? [])) this.index.put(bullet);
  }
}
