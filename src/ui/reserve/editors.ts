import * as vscode from 'vscode';
import { clusterOptions } from '../../app/clusters/options';
import { describeQueue } from '../../app/inventory/describe';
import { checkLimits, nodesFor, type Inventory, type LimitedField } from '../../app/inventory/limits';
import { groupByKind } from '../../app/inventory/nodeKinds';
import { describeField, withField, type RequestField } from '../../app/jobs/reserving';
import type { JobRequest } from '../../base/batch';
import { fieldFromText, plainText, type Option } from '../../base/option';
import { askText, choose, chooseSeveral } from '../kit/quickInput';

/** Resolves with the changed request, or with undefined when the user backs out. */
type Edit = (request: JobRequest, inventory: Inventory) => Thenable<JobRequest | undefined>;

const SITE_DEFAULT = "the site's default";

/** The fields that are not simply typed into a box. */
const EDITORS: Partial<Record<RequestField, Edit>> = {
  queue: listEditor('queue', ({ queues }) =>
    queues.map((queue) => ({ label: queue.name, description: describeQueue(queue) })),
  ),
  account: listEditor('account', ({ accounts }) => accounts.map((label) => ({ label }))),
  features: editFeatures,
  interactive: (request) => Promise.resolve({ ...request, isInteractive: request.isInteractive ? undefined : true }),
};

export const editorOf = (name: RequestField): Edit => EDITORS[name] ?? textEditor(name);

function textEditor(name: RequestField): Edit {
  const option: Option = clusterOptions[name];
  return async (request, inventory) => {
    const apply = (text: string): JobRequest | string => withField(request, name, fieldFromText(option, text));
    const text = await askText({
      prompt: `${plainText(option.help)} Leave it empty for ${SITE_DEFAULT}.`,
      value: describeField(request, name),
      validateInput(value) {
        const changed = apply(value);
        if (typeof changed === 'string') return changed;
        const message = checkLimits(changed, inventory)[name as LimitedField];
        return message && { message, severity: vscode.InputBoxValidationSeverity.Warning };
      },
    });
    const changed = text === undefined ? undefined : apply(text);
    return typeof changed === 'string' ? undefined : changed;
  };
}

function listEditor(name: 'queue' | 'account', choicesIn: (inventory: Inventory) => vscode.QuickPickItem[]): Edit {
  const editAsText = textEditor(name);
  return async (request, inventory) => {
    const choices = choicesIn(inventory);
    if (choices.length === 0) return editAsText(request, inventory);
    const [unset, other] = [{ label: `Use ${SITE_DEFAULT}` }, { label: '$(edit) Another…', alwaysShow: true }];
    const choice = await choose([...choices, unset, other], {
      placeHolder: `The ${name}`,
    });
    if (choice === other) return editAsText(request, inventory);
    return choice && { ...request, [name]: choice === unset ? undefined : choice.label };
  };
}

async function editFeatures(request: JobRequest, inventory: Inventory): Promise<JobRequest | undefined> {
  const kinds = groupByKind(nodesFor(request, inventory));
  const known = new Set(kinds.flatMap(({ features }) => features));
  if (known.size === 0) return textEditor('features')(request, inventory);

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
