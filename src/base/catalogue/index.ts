import { agentProblems } from './agent';
import { collectionProblems } from './collection';
import { connectionProblems } from './connection';
import { EDIT_CLUSTERS, quoting, type At, type Explanation, type Said } from './explanation';
import { jobProblems } from './job';
import { syncProblems } from './sync';
import { toolProblems } from './tool';

interface MissingPrograms extends At {
  readonly feature: string;
  readonly programs: readonly string[];
  /** The feature runs them on the login node, and not in a job. */
  readonly isForLoginNode: boolean;
}

/** Every failure that a user can meet, except a profiler's own. Scripts rely on the codes, so they are never renamed. */
export const catalogue = {
  ...connectionProblems,
  ...jobProblems,
  ...toolProblems,
  ...collectionProblems,
  ...syncProblems,
  ...agentProblems,

  cancelled: ({ place, step }: At & { step: string }): Explanation => ({
    cause: `Cancelled on ${place} while ${step}.`,
    remedy: 'Start again when you are ready.',
  }),
  internal: ({ place, detail }: Said): Explanation => ({
    cause: quoting(`Remote Profiler met an unexpected error on ${place}`, detail),
    remedy: 'Try again. If it recurs, report it with the log.',
  }),
  /** `id` is that of the setting, unless it is the list of clusters. */
  'settings-invalid': ({ place, detail, id }: Said & { id?: string }): Explanation => ({
    cause: quoting(`The setting ${place} is not valid`, detail),
    remedy: `Correct it in VS Code's ${id === undefined ? 'user settings' : 'settings'}.`,
    actions: [id === undefined ? EDIT_CLUSTERS : { kind: 'editSetting', id }],
  }),
  'ssh-config-unchanged': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`The new entry was not added to ${place}, which is as it was`, detail),
    remedy: 'Copy the entry into that file yourself, above any "Host *". Then choose it in Add Cluster.',
  }),
  'program-missing': ({ place, feature, programs, isForLoginNode }: MissingPrograms): Explanation => ({
    cause: `${place} lacks what ${feature} needs: ${programs.join(', ')}.`,
    remedy: isForLoginNode
      ? 'Load it in the cluster\'s "loginSetup", or ask the site for it.'
      : 'If the compute nodes lack it too, load it in the cluster\'s "setup", or ask the site for it.',
    actions: [EDIT_CLUSTERS],
  }),
} as const;
