export interface Tally {
  ref: string;
  commits: number;
  tip: string;
}

const tallies = new Map<string, Tally>();

export function countCommits({ ref, commits, tip }: Tally): void {
  tallies.set(ref, { ref, commits: commits + (tallies.get(ref)?.commits ?? 0), tip });
}

/** What this process has committed, for when it is stopped before a workflow can report. */
export function committedSoFar(): Tally[] {
  return [...tallies.values()].filter(({ commits }) => commits > 0);
}
