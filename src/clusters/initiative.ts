import { isProblem, needsUser } from '../base/problem';
import { SharedTask } from '../base/sharedTask';

/** Whether the user has just asked for this, and so expects to be prompted. */
export type Initiative = 'user' | 'background';

/** Shared work that may prompt. A click that joins a background attempt does not fail for that one's silence. */
export class SharedLogin<T> {
  private readonly task = new SharedTask<T>();
  private initiative: Initiative = 'user';

  get isUnderWay(): boolean {
    return this.task.isUnderWay;
  }

  async join(signal: AbortSignal, initiative: Initiative, start: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (!this.isUnderWay) this.initiative = initiative;
    const isUnheard = initiative === 'user' && this.initiative === 'background';
    try {
      return await this.task.join(signal, start);
    } catch (error) {
      if (isUnheard && isProblem(error) && needsUser(error)) return this.join(signal, initiative, start);
      throw error;
    }
  }
}
