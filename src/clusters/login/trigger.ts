import { isProblem, needsUser } from '../../base/problem';
import { SharedTask } from '../../base/sharedTask';

/** Whether the user has just asked for this, and so expects to be prompted. */
export type Trigger = 'user' | 'background';

/** Shared work that may prompt. A click that joins a background attempt does not fail for that one's silence. */
export class SharedLogin<T> {
  private readonly task = new SharedTask<T>();
  private trigger: Trigger = 'user';

  get isUnderWay(): boolean {
    return this.task.isUnderWay;
  }

  async join(signal: AbortSignal, trigger: Trigger, start: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (!this.isUnderWay) this.trigger = trigger;
    const isUnheard = trigger === 'user' && this.trigger === 'background';
    try {
      return await this.task.join(signal, start);
    } catch (error) {
      if (isUnheard && isProblem(error) && needsUser(error)) return this.join(signal, trigger, start);
      throw error;
    }
  }
}
