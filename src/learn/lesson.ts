import type { Bullet } from "../playbook/bullet.js";
import type { Support } from "../playbook/delta.js";
import type { Basis } from "../playbook/ops.js";
import type { Trajectory } from "../trajectory/trajectory.js";
import type { Site } from "./scopes/site.js";

/** One trajectory, ready for a Reflector: redacted, and with any copy of the playbook taken out. */
export interface RunToReflect {
  trajectory: Trajectory;
  /** Steps before this one taught already, from an earlier snapshot of the log. */
  firstNew: number;
  /** Whether the step before that one is a copy, which taught as part of another run. */
  followsCopy?: boolean;
  /** The bullets that the agent relied on. */
  used: Bullet[];
  /** The ids of those, and of the bullets that the log shows in its prompt. */
  had?: string[];
  /** A run that succeeded at a task of the same kind. It is no evidence. */
  beside?: Trajectory;
}

export interface Lesson {
  text: string;
  section: string;
  evidence: string;
  /** What is stored in place of the quote, if that has values which may be private. */
  shownEvidence?: string;
  /** Why a person must approve it before it is rendered. */
  held?: string;
  /** That of the failure that it comes from. */
  signature?: string;
  /** If the rules drew it, the command or the words that it comes down to. */
  advises?: string;
  /** If the rules drew it, the call or the path that it warns of. */
  subject?: string;
  /** If it rests on several runs, what they show. */
  seen?: Support;
  /** In a monorepo, where its evidence lies. */
  site?: Site;
}

/** The rules have one lesson for a failure, however they word it. A model may have several. */
export function isByRules({ advises, subject, seen }: Lesson): boolean {
  return Boolean(advises ?? subject ?? seen);
}

export interface Vote {
  id: string;
  vote: "helpful" | "harmful";
  basis: Basis;
  evidence?: string;
}

/** Something that was proposed and not taken. */
export interface Refusal {
  text: string;
  reason: string;
}

export interface Reflection {
  diagnosis?: string;
  lessons: Lesson[];
  votes: Vote[];
  /** The ids of bullets that are right, and were used where they do not hold. */
  misapplied?: string[];
  refused: Refusal[];
}

export interface Reflector {
  /** What trailers call it. */
  name: string;
  /** Its lessons have passed the checks. */
  reflect(run: RunToReflect): Promise<Reflection>;
}
