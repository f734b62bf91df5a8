import * as vscode from 'vscode';
import { commandLine } from '../../base/shell';
import type { Cluster } from '../../clusters/cluster';
import type { JobRequest } from '../../clusters/inventory';
import { checkLimits, type LimitedField, type Offer } from '../../clusters/limits';
import { toSettings } from '../../clusters/request';
import { preview } from '../../clusters/reserve';
import { caveatOf } from '../../clusters/status';
import type { Documents } from '../documents';
import { inform } from '../inform';
import { askText, choose } from '../quickInput';
import { changeCluster } from '../settings';
import { FIELDS, shownValue } from './editors';

export interface Order {
  readonly request: JobRequest;
  readonly opensVtune: boolean;
}

/** Either ends the form, or does something and gives the request to go on with. */
type Row = vscode.QuickPickItem & { opensVtune?: boolean; act?(): Thenable<JobRequest | undefined> };

const separator: Row = { label: '', kind: vscode.QuickPickItemKind.Separator };

/** One list that shows the whole request and its command. Choosing a field edits it. */
export async function fillIn(
  cluster: Cluster,
  first: JobRequest,
  offer: Offer,
  documents: Documents,
): Promise<Order | undefined> {
  for (let request = first; ;) {
    const row = await choose(rowsFor(cluster, request, offer, documents), {
      title: `Reserve on ${cluster.name}`,
      placeHolder: 'Reserve, or choose a field to change',
    });
    if (!row) return undefined;
    if (row.opensVtune !== undefined) return { request, opensVtune: row.opensVtune };
    request = (await row.act?.()) ?? request;
  }
}

function rowsFor(cluster: Cluster, request: JobRequest, offer: Offer, documents: Documents): Row[] {
  const { launch, script } = preview(cluster, request);
  const command = commandLine(launch.command);
  const warnings = checkLimits(request, offer);
  const doubt =
    Object.keys(warnings).length > 0 ? '$(warning) the scheduler may refuse this' : (caveatOf(launch) ?? '');

  async function showScript(): Promise<undefined> {
    const directory = cluster.config.submitDirectory ?? '~';
    await documents.show(
      'Job preview.sh',
      `# In ${directory}, on ${cluster.name}:\n#   ${command}\n# with this script:\n\n${script}`,
    );
  }

  return [
    { label: '$(play) Reserve and Open VTune', description: doubt, detail: command, opensVtune: true },
    { label: '$(check) Reserve Only', opensVtune: false },
    separator,
    ...FIELDS.map(({ name, label, edit }): Row => {
      const warning = warnings[name as LimitedField];
      const description = [shownValue(request, name), warning && `$(warning) ${warning}`].filter(Boolean).join('  ');
      return { label, description, act: () => edit(request, offer) };
    }),
    separator,
    { label: '$(eye) Preview the Script', act: showScript },
    { label: '$(save) Save as a Preset…', act: () => saveAsPreset(cluster, request) },
  ];
}

async function saveAsPreset({ config }: Cluster, request: JobRequest): Promise<undefined> {
  const isTaken = (name: string): boolean => config.presets.some((preset) => preset.name === name.trim());
  const name = await askText({
    prompt: 'A name for this preset',
    validateInput: (text) =>
      isTaken(text)
        ? { message: 'This replaces the preset of that name.', severity: vscode.InputBoxValidationSeverity.Warning }
        : undefined,
  });
  if (!name?.trim()) return;
  await changeCluster(config, ({ presets }) => ({ presets: { ...presets, [name.trim()]: toSettings(request) } }));
  inform(`The preset "${name.trim()}" is saved. Reserve… offers it from now on.`);
}
