import pLimit from "p-limit";
import { DEFAULT_TRAJECTORY_CHARS } from "../../learn/compact.js";
import { curate } from "../../learn/curate.js";
import type { Reflection, Reflector, RunToReflect } from "../../learn/lesson.js";
import { DEFAULT_CONTEXT_BULLETS, modelReflector } from "../../learn/model-reflector.js";
import { ruleReflector } from "../../learn/rule-reflector.js";
import { runToReflect } from "../../learn/run-to-reflect.js";
import { append } from "../../lists.js";
import type { Model } from "../../model/model.js";
import { type Bullet, DEFAULT_MARGIN, whyHidden } from "../../playbook/bullet.js";
import type { BulletIndex } from "../../playbook/bullet-index.js";
import { byId } from "../../playbook/ops.js";
import type { ParsedPlaybook } from "../../playbook/parse.js";
import { sectionsOf } from "../../playbook/sections.js";
import type { Store } from "../../store/store.js";
import { DEFAULT_CONCURRENCY } from "../models.js";
import type { LearnSettings } from "./job.js";
import { failingTogether, type Ticket } from "./ticket.js";

/** The live bullets, and the rejected ones. */
export type Known = Record<"index" | "rejections", BulletIndex>;

export interface Roles {
  reflector: Model | null;
  curator: Model | null;
}

/** Reflects and curates. It proposes, and writes nothing. */
export class Teacher {
  private readonly reflector: Reflector;
  private readonly bullets: Map<string, Bullet>;
  private readonly curateOptions: Parameters<typeof curate>[1];
  private readonly limit: ReturnType<typeof pLimit>;

  /**
   * The Reflector sees `playbook` as the agent did. What the Curator knows keeps up with each
   * commit.
   */
  constructor(
    { config, warn }: Store,
    settings: LearnSettings,
    roles: Roles,
    playbook: ParsedPlaybook,
    known: Known,
  ) {
    const shared = {
      sections: sectionsOf(playbook, config.sections).map(({ name }) => name),
      untrustedUser: settings.untrustedUser ?? config.untrustedUser,
      redactPatterns: config.redact ?? [],
    };
    const bullets = playbook.bullets.filter(
      (bullet) => whyHidden(bullet, config.margin ?? DEFAULT_MARGIN) === null,
    );
    this.reflector = roles.reflector
      ? modelReflector(roles.reflector, {
          ...shared,
          bullets,
          rounds: settings.rounds ?? config.rounds ?? 1,
          trajectoryChars: config.trajectoryChars ?? DEFAULT_TRAJECTORY_CHARS,
          context:
            settings.context === "full"
              ? "full"
              : (config.contextBullets ?? DEFAULT_CONTEXT_BULLETS),
        })
      : ruleReflector({ ...shared, bullets });
    this.bullets = byId(playbook.bullets);
    this.curateOptions = { ...shared, model: roles.curator, ...known, warn };
    this.limit = pLimit(settings.concurrency ?? config.concurrency ?? DEFAULT_CONCURRENCY);
  }

  /** Gives each ticket a proposal, or an error. The group shares one call to the Curator. */
  async teach(group: Ticket[]): Promise<Ticket[]> {
    const reflected = (await Promise.all(group.map((ticket) => this.reflect(ticket)))).flat();
    const taught = reflected.filter(({ lessons }) => lessons.length > 0);
    for (const { ticket, votes } of reflected) ticket.proposal = { intents: [], votes };
    if (taught.length === 0) return group;
    await failingTogether(
      taught.map(({ ticket }) => ticket),
      async () => {
        const curations = await this.limit(() => curate(taught, this.curateOptions));
        taught.forEach(({ ticket, votes }, at) => {
          ticket.proposal = { intents: curations[at]?.intents ?? [], votes };
          append(ticket.result.refused, curations[at]?.refused ?? []);
        });
      },
    );
    return group;
  }

  private async reflect(
    ticket: Ticket,
  ): Promise<(Reflection & { ticket: Ticket; run: RunToReflect })[]> {
    const reflected = await failingTogether([ticket], async () => {
      const run = runToReflect(ticket.job.run, ticket.learnedTo, this.bullets);
      const reflection = await this.limit(() => this.reflector.reflect(run));
      Object.assign(ticket.result, {
        diagnosis: reflection.diagnosis || undefined,
        refused: reflection.refused,
      });
      return { ...reflection, ticket, run };
    });
    return reflected ? [reflected] : [];
  }
}
