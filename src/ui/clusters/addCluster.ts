import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import type { ClusterList } from '../../app/clusters/clusterList';
import { SshHosts, type NewHost } from '../../app/clusters/hosts';
import { isProblem } from '../../base/problem';
import type { Documents } from '../kit/documents';
import { withProgress } from '../kit/notifications';
import { askAndRead, askText, choose } from '../kit/quickInput';

const TITLE = 'Add Cluster';

export async function addCluster(clusters: ClusterList, documents: Documents): Promise<Cluster | undefined> {
  const hosts = await SshHosts.read();
  const other = {
    label: '$(edit) Another host…',
    description: "a host name, or the ssh command from your site's guide",
    alwaysShow: true,
  };
  const unused = hosts.aliases.filter((alias) => !clusters.withHost(alias)).map((label) => ({ label }));
  const placeHolder = "Choose the cluster's login node from your ssh config";
  const picked = unused.length === 0 ? other : await choose([...unused, other], { title: TITLE, placeHolder });
  const host = picked === other ? await askForHost(hosts) : picked?.label;
  const alias = typeof host === 'object' ? await addToSshConfig(hosts, host, documents) : host;
  return alias ? clusters.add(alias) : undefined;
}

/** Resolves with a name that ssh can use as it is, or with a host that needs an entry in the ssh config. */
async function askForHost(hosts: SshHosts): Promise<string | NewHost | undefined> {
  return askAndRead(
    {
      title: TITLE,
      prompt: "The ssh command from your site's guide, or just the login node's name",
      placeHolder: 'ssh -J me@gateway.example.org me@login.example.org',
    },
    (text) => hosts.readTyped(text),
  );
}

async function addToSshConfig(hosts: SshHosts, host: NewHost, documents: Documents): Promise<string | undefined> {
  const typed = await askText({
    title: TITLE,
    prompt: 'A short name for this cluster. It will also work after "ssh" in a terminal.',
    value: host.suggestedAlias,
    validateInput: (name) => hosts.mistakeIn(name.trim()),
  });
  if (typed === undefined) return undefined;

  const alias = typed.trim();
  const entry = await withProgress(alias, 'checking the entry', (signal) => host.entryFor(alias, signal));
  const leftOut = host.leftOut.length > 0 ? `\nNot needed, and left out: ${host.leftOut.join(', ')}` : '';
  const options = { modal: true, detail: entry + leftOut };
  if (!(await vscode.window.showInformationMessage('Add this entry to ~/.ssh/config?', options, 'Add')))
    return undefined;
  try {
    await hosts.add(entry);
    return alias;
  } catch (error) {
    if (isProblem(error, 'ssh-config-unchanged')) await documents.show('Host entry.txt', entry);
    throw error;
  }
}
