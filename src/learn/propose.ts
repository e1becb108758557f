import { orError, withRemedy } from "../errors.js";
import type { Failure, Job, Proposal } from "./job.js";
import type { Roles } from "./roles.js";

/**
 * Reflects on each redacted run, and has the group's lessons curated. It gives a proposal
 * or a failure for each job, in their order, and writes nothing.
 */
export async function propose(
  group: readonly Job[],
  roles: Roles,
): Promise<(Proposal | Failure)[]> {
  const reflected = await Promise.all(
    group.map(async (job) => ({
      job,
      reflection: await orError(() =>
        roles.reflect(job.run, job.learnedTo ?? 0, job.copied, job.beside),
      ),
    })),
  );
  const taught = reflected.flatMap(({ reflection }) =>
    reflection instanceof Error || reflection.lessons.length === 0 ? [] : [reflection],
  );
  const curations = taught.length > 0 ? await roles.curate(taught) : [];
  return reflected.map(({ job, reflection }) => {
    if (reflection instanceof Error) return { job, error: withRemedy(reflection) };
    const curation = curations[taught.indexOf(reflection)];
    if (curation instanceof Error) return { job, error: withRemedy(curation) };
    const { intents = [], refused = [] } = curation ?? {};
    return {
      job,
      reflector: roles.reflector,
      diagnosis: reflection.diagnosis || undefined,
      intents,
      votes: reflection.votes,
      had: reflection.run.had,
      refused: [...reflection.refused, ...refused],
    };
  });
}
