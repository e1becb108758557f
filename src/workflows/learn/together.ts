import pLimit from "p-limit";
import type { Target } from "../../branches/target.js";
import { orError, withRemedy } from "../../errors.js";
import { type CuratedLesson, curateEach } from "../../learn/curate.js";
import type { Job } from "../../learn/job.js";
import type { Refusal } from "../../learn/lesson.js";
import type { PlaybookState } from "../../learn/state.js";
import { type BatchRun, batchRuns } from "../../learn/together/batch-run.js";
import { type Digest, digestsOf } from "../../learn/together/digests.js";
import { type PatternDigest, patternDigests } from "../../learn/together/pattern-digests.js";
import { DigestReflector } from "../../learn/together/reflect.js";
import { append } from "../../lists.js";
import type { Model } from "../../model/model.js";
import { byId } from "../../playbook/ops.js";
import { mapInOrder, PAUSE, withPauses } from "../../streams.js";
import { sizeOf } from "../../trajectory/trajectory.js";
import { commitProposals } from "./commit.js";
import { commitPatterns, type PatternProposal } from "./commit-patterns.js";
import type { Forecaster } from "./forecast.js";
import { type Input, MOST_CHARS_HELD } from "./intake.js";
import type { LearnParts } from "./parts.js";
import { failedResult } from "./result.js";

interface TogetherParts extends LearnParts {
  model: Model;
  target: Target;
  state: PlaybookState;
  warn(message: string): void;
  forecaster: Forecaster<Input>;
}

/** What came of one digest's calls. */
interface DigestAnswer {
  digest: Digest;
  proposals: PatternProposal[];
  refused: Refusal[];
  error?: Error;
}

const MOST_RUNS_IN_A_BATCH = 1000;
/** A pipe may never end, so a batch does when the pipe is silent, or has been open for long. */
const PIPE_MS = { silent: 2000, open: 60_000 };

/** Shows the model digests of redacted, queued jobs, a batch at a time, and commits what it draws. */
export async function learnTogether(
  jobs: AsyncIterable<Job>,
  isPiped: boolean,
  parts: TogetherParts,
): Promise<void> {
  const reading = new JointReading(parts);
  for await (const batch of inBatches(jobs, isPiped)) await reading.learn(batch);
  parts.record.save();
}

async function* inBatches(
  jobs: AsyncIterable<Job>,
  isPiped: boolean,
): AsyncGenerator<{ jobs: Job[]; isLast: boolean }> {
  const batch: Job[] = [];
  let [chars, began] = [0, 0];
  const dueAt = (): number | null =>
    isPiped && batch.length > 0
      ? Math.min(performance.now() + PIPE_MS.silent, began + PIPE_MS.open)
      : null;
  for await (const job of withPauses(jobs, dueAt)) {
    if (job !== PAUSE) {
      if (batch.push(job) === 1) [chars, began] = [0, performance.now()];
      chars += sizeOf(job.run.trajectory);
    }
    if (job === PAUSE || batch.length >= MOST_RUNS_IN_A_BATCH || chars >= MOST_CHARS_HELD)
      yield { jobs: batch.splice(0), isLast: false };
  }
  if (batch.length > 0) yield { jobs: batch, isLast: true };
}

class JointReading {
  private readonly recent: CuratedLesson[] = [];
  private readonly inTurn: ReturnType<typeof pLimit>;
  private isFirst = true;
  /** Whether runs may have been left unread, with a pattern that no call has shown. */
  private hasGaps: boolean;

  constructor(private readonly parts: TogetherParts) {
    this.inTurn = pLimit(parts.context.settings.concurrency);
    this.hasGaps = !parts.queue.wasEmpty;
  }

  async learn({ jobs, isLast }: { jobs: Job[]; isLast: boolean }): Promise<void> {
    const { record, state, model, context, forecaster } = this.parts;
    const settings = { ...context.settings, packages: this.parts.packages };
    record.save();
    const batch = batchRuns(jobs, byId(state.playbook.bullets), settings);
    const ids = new Set(jobs.map(({ run }) => run.source.id));
    const patterns = patternDigests(batch, record.all());
    const { digests, idle } = digestsOf(
      batch,
      patterns.filter((pattern) => this.isNews(pattern, ids)),
      new Set(patterns.flatMap(({ signature }) => signature ?? [])),
    );
    const sections = state.sections.map(({ name }) => name);
    const reflector = new DigestReflector(model, { ...settings, sections, bullets: state.shown() });
    if (this.isFirst) {
      const prompts = digests.map((digest) => reflector.promptFor(digest));
      const chars = prompts.reduce((sum, { system, user }) => sum + system.length + user.length, 0);
      forecaster.beforeBatch({ runs: jobs.length, calls: digests.length, chars, isLast });
    }
    this.isFirst = false;

    // An allowance can end at any call, so a reply is curated before another digest is sent.
    const whole = pLimit(settings.concurrency);
    const answer = (digest: Digest) => whole(() => this.answer(reflector, digest, sections));
    const all = (async function* () {
      yield* digests;
    })();
    for await (const answers of mapInOrder(all, answer, { shareOf: () => 0, gatherMs: 500 }))
      await this.finish(await this.commit(answers));
    await this.finish(idle);
  }

  /** A pattern that has a bullet or a rejection is not sent again, nor a habit until it has doubled. */
  private isNews({ seen, signature, runs, isHabit }: PatternDigest, ids: Set<string>): boolean {
    const { state, reflector } = this.parts;
    const before = runs.filter(
      ({ source }) => !ids.has(source.id) && state.hasRead(source, reflector),
    ).length;
    // Runs are counted in steps of 3, 6, 12 and so on.
    const stepOf = (count: number): number => Math.floor(Math.log2(count / 3));
    if (isHabit && !this.hasGaps && stepOf(before) === stepOf(runs.length)) return false;
    return state.isNews({ text: "", section: "", evidence: "", seen, signature });
  }

  private async answer(
    reflector: DigestReflector,
    digest: Digest,
    sections: string[],
  ): Promise<DigestAnswer> {
    const { state, models, context, warn } = this.parts;
    const { inTurn, recent } = this;
    const reflection = await orError(() => inTurn(() => reflector.reflect(digest)));
    if (reflection instanceof Error)
      return { digest, proposals: [], refused: [], error: reflection };
    // The rules' lesson is left out quietly if a bullet says it, as it is with no model.
    const lessons = reflection.lessons.filter(
      ({ lesson }) => !(lesson.advises ?? lesson.subject) || state.isNews(lesson),
    );
    const { index, rejections } = state;
    const curations = await curateEach(
      lessons.map(({ run, lesson }) => ({ run, lessons: [lesson] })),
      { ...context.settings, model: models.curator, index, rejections, sections, warn, inTurn },
      recent,
    );
    const answer: DigestAnswer = { digest, proposals: [], refused: reflection.refused };
    for (const [at, curation] of curations.entries()) {
      if (curation instanceof Error) answer.error = curation;
      else {
        append(answer.refused, curation.refused);
        const { intents } = curation;
        if (intents.length > 0)
          answer.proposals.push({ intents, sources: lessons[at]?.sources ?? [] });
      }
    }
    return answer;
  }

  /** Gives the runs whose lessons have all landed. The others stay in the queue. */
  private async commit(answers: readonly DigestAnswer[]): Promise<BatchRun[]> {
    const { target, state, reflector, report, queue } = this.parts;
    const proposals = answers.flatMap((answer) => answer.proposals);
    const landed = await orError(() => commitPatterns(target, state, proposals, reflector));
    if (!(landed instanceof Error)) report.addPatterns(landed);
    return answers.flatMap(({ digest: { runs }, proposals: own, refused, error }) => {
      const sources = runs.map(
        ({
          observed: {
            source: { id, name, place },
          },
        }) => ({ id, name, place }),
      );
      if (refused.length > 0)
        report.addPatterns([{ sources, ops: [], held: {}, refused, commit: null }]);
      const fault = error ?? (own.length > 0 && landed instanceof Error ? landed : undefined);
      if (!fault) return runs;
      this.hasGaps = true;
      report.add(
        queue.release(runs.map(({ job }) => failedResult({ job, error: withRemedy(fault) }))),
      );
      return [];
    });
  }

  /** Notes the runs as read. One that met a bullet's failure again votes, as it does when read alone. */
  private async finish(runs: readonly BatchRun[]): Promise<void> {
    const { target, state, reflector, report, queue } = this.parts;
    const nothing = { reflector, intents: [], votes: [], refused: [] };
    const proposals = runs.map(({ job, had }) => ({ ...nothing, job, had }));
    report.add(queue.release((await commitProposals(target, state, proposals)).results));
  }
}
