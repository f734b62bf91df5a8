import type { Cluster } from './clusters/cluster';

/** How the app talks to a user who is there to see it. */
export interface FrontEnd {
  /** Shows the steps of `work`, with a way to cancel it. */
  withProgress<T>(
    place: string,
    firstStep: string,
    work: (signal: AbortSignal, report: (step: string) => void) => Promise<T>,
  ): Promise<T>;
  confirm(question: string, detail: string, yes: string): Promise<boolean>;
  inform(text: string): void;
  showProblem(error: unknown, cluster?: Cluster): void;
}
