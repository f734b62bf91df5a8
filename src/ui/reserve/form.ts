import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import type { ClusterList } from '../../app/clusters/clusterList';
import { checkLimits, type Inventory, type LimitedField } from '../../app/inventory/limits';
import { describeField, previewOf, REQUEST_FIELDS } from '../../app/jobs/reserving';
import type { JobRequest } from '../../base/batch';
import { inform } from '../kit/notifications';
import { askText, choose } from '../kit/quickInput';
import type { Uses } from '../services';
import { editorOf } from './editors';

type Deps = Uses<'clusters' | 'documents'>;

interface Order {
  readonly request: JobRequest;
  readonly opensVtune: boolean;
}

/** A row with `opensVtune` ends the form. Any other has `act`, which may resolve with a changed request. */
type Row = vscode.QuickPickItem & { opensVtune?: boolean; act?(): Thenable<JobRequest | undefined> };

const separator: Row = { label: '', kind: vscode.QuickPickItemKind.Separator };

/** One list that shows the whole request and its command. Choosing a field edits it. */
export async function fillIn(
  deps: Deps,
  cluster: Cluster,
  first: JobRequest,
  inventory: Inventory,
): Promise<Order | undefined> {
  for (let request = first; ;) {
    const row = await choose(rowsFor(deps, cluster, request, inventory), {
      title: `Reserve on ${cluster.name}`,
      placeHolder: 'Reserve, or choose a field to change',
    });
    if (!row) return undefined;
    if (row.opensVtune !== undefined) return { request, opensVtune: row.opensVtune };
    request = (await row.act?.()) ?? request;
  }
}

function rowsFor({ clusters, documents }: Deps, cluster: Cluster, request: JobRequest, inventory: Inventory): Row[] {
  const { command, script, caveat = '' } = previewOf(cluster.loginNode, request);
  const warnings = checkLimits(request, inventory);
  const note = Object.keys(warnings).length > 0 ? '$(warning) the scheduler may refuse this' : caveat;

  async function showScript(): Promise<undefined> {
    const directory = cluster.config.submitDirectory ?? '~';
    await documents.show(
      'Job preview.sh',
      `# In ${directory}, on ${cluster.name}:\n#   ${command}\n# with this script:\n\n${script}`,
    );
  }

  return [
    { label: '$(play) Reserve and Open VTune', description: note, detail: command, opensVtune: true },
    { label: '$(check) Reserve Only', opensVtune: false },
    separator,
    ...REQUEST_FIELDS.map(({ name, label }): Row => {
      const warning = warnings[name as LimitedField];
      const description = [describeField(request, name), warning && `$(warning) ${warning}`].filter(Boolean).join('  ');
      return { label, description, act: () => editorOf(name)(request, inventory) };
    }),
    separator,
    { label: '$(eye) Preview the Script', act: showScript },
    { label: '$(save) Save as a Preset…', act: () => saveAsPreset(clusters, cluster, request) },
  ];
}

async function saveAsPreset(clusters: ClusterList, cluster: Cluster, request: JobRequest): Promise<undefined> {
  const isTaken = (name: string): boolean => cluster.config.presets.some((preset) => preset.name === name.trim());
  const name = await askText({
    prompt: 'A name for this preset',
    validateInput: (text) =>
      isTaken(text)
        ? { message: 'This replaces the preset of that name.', severity: vscode.InputBoxValidationSeverity.Warning }
        : undefined,
  });
  if (!name?.trim()) return;
  await clusters.savePreset(cluster, name.trim(), request);
  inform(`The preset "${name.trim()}" is saved. Reserve… offers it from now on.`);
}
