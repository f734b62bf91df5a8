import type { Problem } from '../base/problem';

/** Prints each fact for a person, or as a line of JSON for a script. */
export class Output {
  constructor(private readonly isJson: boolean) {
    // A reader that has gone, such as `head`, must not keep the node from being released.
    for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  }

  line(fields: Readonly<Record<string, unknown>>, text: string): void {
    process.stdout.write(`${this.isJson ? JSON.stringify(fields) : text}\n`);
  }

  /** Words that only a person needs. */
  hint(text: string): void {
    if (!this.isJson) process.stderr.write(`${text}\n`);
  }

  failure(problem: Problem, moreAdvice: string): void {
    const { code, place, message } = problem;
    const remedy = problem.remedy + moreAdvice;
    if (this.isJson) this.line({ state: 'failed', code, place, message, remedy }, '');
    else this.hint(`${message}\nTry: ${remedy} [${code}]`);
  }
}
