import { FIRST_STATE, withChoice } from '../../src/profile/view/model';
import { ProfileView } from '../../src/profile/view/profileView';

export const viewOf = (summary, more = {}) => new ProfileView({ summary, isForGpus: false, ...more });

export const stateWith = (...choices) => choices.reduce(withChoice, FIRST_STATE);

/** The weight and the names of each stack in the file for speedscope. */
export function exportedStacks(summary, choice = {}, more = {}) {
  const { shared, profiles } = JSON.parse(viewOf(summary, more).toSpeedscope('', stateWith(choice)));
  const [{ samples, weights }] = profiles;
  return samples.map((stack, index) => [weights[index], stack.map((frame) => shared.frames[frame].name)]);
}
