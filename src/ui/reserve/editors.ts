import * as vscode from 'vscode';
import { describeQueue } from '../../clusters/describe';
import type { JobRequest } from '../../clusters/inventory';
import { checkLimits, nodesFor, type LimitedField, type Offer } from '../../clusters/limits';
import { groupByKind } from '../../clusters/nodeKinds';
import { withField, toSettings, type RequestSettings } from '../../clusters/request';
import { askText, choose, chooseSeveral } from '../quickInput';

/** Resolves with the changed request, or with undefined when the user backs out. */
type Edit = (request: JobRequest, offer: Offer) => Thenable<JobRequest | undefined>;

export interface Field {
  readonly name: keyof RequestSettings;
  readonly label: string;
  readonly edit: Edit;
}

const SITE_DEFAULT = "the site's default";

export const FIELDS: readonly Field[] = [
  {
    name: 'queue',
    label: 'Queue',
    edit: chosen('queue', ({ queues }) =>
      queues.map((queue) => ({ label: queue.name, description: describeQueue(queue) })),
    ),
  },
  {
    name: 'account',
    label: 'Account',
    edit: chosen('account', ({ accounts }) => accounts.map((label) => ({ label }))),
  },
  {
    name: 'walltime',
    label: 'Walltime',
    edit: typed('walltime', 'The walltime, such as 90m, 2h, 1:30:00 or 1-00:00:00'),
  },
  { name: 'nodes', label: 'Nodes', edit: typed('nodes', 'The number of nodes', Number) },
  { name: 'tasks', label: 'Tasks', edit: typed('tasks', 'The number of tasks over all nodes', Number) },
  { name: 'gpus', label: 'GPUs', edit: typed('gpus', 'The number of GPUs on each node', Number) },
  { name: 'features', label: 'Features', edit: editFeatures },
  {
    name: 'schedulerArgs',
    label: 'More arguments',
    edit: typed('schedulerArgs', 'More arguments, such as a QOS or file systems, quoted as in a shell'),
  },
  {
    name: 'interactive',
    label: 'Interactive',
    edit: (request) => Promise.resolve({ ...request, isInteractive: request.isInteractive ? undefined : true }),
  },
];

export function shownValue(request: JobRequest, name: Field['name']): string {
  const value = toSettings(request)[name];
  if (name === 'interactive') return value ? 'yes' : 'no';
  return value === undefined ? '' : [value].flat().join(', ');
}

function typed(name: Field['name'], prompt: string, read: (text: string) => unknown = String): Edit {
  return async (request, offer) => {
    const apply = (text: string): JobRequest | string =>
      withField(request, name, text.trim() === '' ? undefined : read(text));
    const text = await askText({
      prompt: `${prompt}. Leave it empty for ${SITE_DEFAULT}.`,
      value: shownValue(request, name),
      validateInput(value) {
        const changed = apply(value);
        if (typeof changed === 'string') return changed;
        const message = checkLimits(changed, offer)[name as LimitedField];
        return message && { message, severity: vscode.InputBoxValidationSeverity.Warning };
      },
    });
    const changed = text === undefined ? undefined : apply(text);
    return typeof changed === 'string' ? undefined : changed;
  };
}

function chosen(name: 'queue' | 'account', choicesIn: (offer: Offer) => vscode.QuickPickItem[]): Edit {
  const type = typed(name, `The ${name}`);
  return async (request, offer) => {
    const choices = choicesIn(offer);
    if (choices.length === 0) return type(request, offer);
    const [unset, other] = [{ label: `Use ${SITE_DEFAULT}` }, { label: '$(edit) Another…', alwaysShow: true }];
    const choice = await choose([...choices, unset, other], {
      placeHolder: `The ${name}`,
    });
    if (choice === other) return type(request, offer);
    return choice && { ...request, [name]: choice === unset ? undefined : choice.label };
  };
}

async function editFeatures(request: JobRequest, offer: Offer): Promise<JobRequest | undefined> {
  const kinds = groupByKind(nodesFor(request, offer));
  const known = new Set(kinds.flatMap(({ features }) => features));
  if (known.size === 0)
    return typed('features', 'Features, with spaces between them', (text) => text.trim().split(/[\s,]+/))(
      request,
      offer,
    );

  const choices = [...new Set([...request.features, ...known])].map((label) => {
    const nodes = kinds.filter(({ features }) => features.includes(label)).flatMap((kind) => kind.nodes);
    const free = nodes.filter(({ state }) => state === 'free');
    return { label, description: `${free.length} of ${nodes.length} free`, picked: request.features.includes(label) };
  });
  const picked = await chooseSeveral(choices, {
    placeHolder: 'Features that the node must have',
  });
  return picked && { ...request, features: picked.map(({ label }) => label) };
}
