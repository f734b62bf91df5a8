import { isProblem, needsUser } from '../../base/problem';
import { SharedTask } from '../../base/sharedTask';

/** Whether the user has just asked for this, and so expects to be prompted. */
export type Trigger = 'user' | 'background';

/** Shared work that may prompt. If a click joins a background attempt that fails for want of an answer, it tries again with prompts. */
export class SharedLogin<T> {
  private readonly task = new SharedTask<T>();
  private trigger: Trigger = 'user';

  get isUnderWay(): boolean {
    return this.task.isUnderWay;
  }

  async join(signal: AbortSignal, trigger: Trigger, start: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (!this.isUnderWay) this.trigger = trigger;
    const joinsSilentAttempt = trigger === 'user' && this.trigger === 'background';
    try {
      return await this.task.join(signal, start);
    } catch (error) {
      if (joinsSilentAttempt && isProblem(error) && needsUser(error)) return this.join(signal, trigger, start);
      throw error;
    }
  }
}
