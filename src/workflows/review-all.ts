import { AceError } from "../errors.js";
import type { Store } from "../store/store.js";
import type { Decision } from "./review/decisions.js";
import { idsIn } from "./review/items.js";
import type { Review, ReviewReport } from "./review/report.js";
import { decisionsFrom, type ReviewChoices } from "./review/review.js";

/**
 * Gives each id to the playbook in which it waits. It throws before anything is written if an id
 * waits in two, as the same lesson has the same id in every playbook.
 */
export function decisionsAcross(
  reviews: readonly [Store, Review][],
  choices: ReviewChoices,
): Decision[] {
  const parts = reviews.map(([{ path }, review]) => ({
    path,
    review,
    waiting: new Set(review.items.flatMap(idsIn)),
  }));
  const ownerOf = (id: string, verdict: Decision["verdict"]): Review | undefined => {
    const owners = parts.filter(({ waiting }) => waiting.has(id));
    if (owners.length > 1)
      throw new AceError(
        "usage",
        `${id} waits for review in ${owners.map(({ path }) => path).join(" and ")}. Say which you mean with -p.`,
      );
    // For an id that nobody knows, the first review has the error.
    return (owners[0] ?? parts.find(({ review }) => review.settled[verdict].has(id)) ?? parts[0])
      ?.review;
  };
  return parts.flatMap(({ review }) => {
    const own = (verdict: Decision["verdict"]): string[] | undefined =>
      choices[verdict]?.filter((id) => id === "all" || ownerOf(id, verdict) === review);
    return decisionsFrom(review, { ...choices, accept: own("accept"), reject: own("reject") });
  });
}

type PlaybookReview = Pick<ReviewReport, "branch" | "accepted" | "rejected" | "waiting"> & {
  playbook: string;
};

/** One report for several playbooks. `playbooks` says which ids were whose. */
export function combineReviews(
  reports: readonly [Store, ReviewReport][],
): ReviewReport & { playbooks: PlaybookReview[] } {
  const all = reports.map(([{ path }, report]) => ({ ...report, playbook: path }));
  const gathered = <Item>(listOf: (report: ReviewReport) => Item[]): Item[] =>
    all.flatMap((report) => listOf(report).map((item) => ({ ...item, playbook: report.playbook })));
  const first =
    all.find(({ accepted, rejected }) => accepted.length + rejected.length > 0) ?? all[0];
  return {
    ...reports[0]?.[1],
    branch: first?.branch ?? "",
    accepted: all.flatMap(({ accepted }) => accepted),
    rejected: all.flatMap(({ rejected }) => rejected),
    waiting: all.reduce((sum, { waiting }) => sum + waiting, 0),
    ops: gathered(({ ops }) => ops),
    pullRequests: gathered(({ pullRequests }) => pullRequests),
    remains: gathered(({ remains }) => remains),
    playbooks: all.map(({ playbook, branch, accepted, rejected, waiting }) => ({
      playbook,
      branch,
      accepted,
      rejected,
      waiting,
    })),
  };
}
