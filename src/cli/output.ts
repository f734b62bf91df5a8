import { describeProblem, type Problem } from '../base/problem';

/** The heading of a step, which the run on the cluster prints in bold. */
// eslint-disable-next-line no-control-regex
const BOLD_HEADING = /\x1b\[1m(== .*?)\x1b\[0m/g;

/** Prints each fact for a person, or as a line of JSON for a script. */
export class Output {
  private isProgressShown = false;

  constructor(readonly isJson: boolean) {
    // A reader that has gone, such as `head`, must not keep the node from being released.
    for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  }

  line(fields: Readonly<Record<string, unknown>>, text: string): void {
    this.clearProgress();
    process.stdout.write(`${this.isJson ? JSON.stringify(fields) : text}\n`);
  }

  /** How far something is. In a terminal, each such line takes the place of the last. */
  progress(fields: Readonly<Record<string, unknown>>, text: string): void {
    if (this.isJson) this.line(fields, text);
    else if (!process.stderr.isTTY) this.hint(text);
    else {
      this.clearProgress();
      process.stderr.write(text);
      this.isProgressShown = true;
    }
  }

  /** What a remote program prints. It stays out of the JSON. */
  relay(text: string): void {
    const stream = this.isJson ? process.stderr : process.stdout;
    stream.write(stream.isTTY ? text : text.replace(BOLD_HEADING, '$1'));
  }

  /** Words that only a person needs. */
  hint(text: string): void {
    this.clearProgress();
    if (!this.isJson) process.stderr.write(`${text}\n`);
  }

  failure(problem: Problem, moreAdvice: string): void {
    const { code, place, message } = problem;
    const remedy = problem.remedy + moreAdvice;
    if (this.isJson) this.line({ state: 'failed', code, place, message, remedy }, '');
    else this.hint(describeProblem({ message, remedy, code }));
  }

  private clearProgress(): void {
    if (!this.isProgressShown) return;
    this.isProgressShown = false;
    process.stderr.cursorTo(0);
    process.stderr.clearLine(1);
  }
}
