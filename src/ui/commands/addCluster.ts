import * as vscode from 'vscode';
import { thisComputer } from '../../base/computer';
import { isProblem, messageOf } from '../../base/problem';
import type { Cluster } from '../../clusters/cluster';
import { parseClusterConfig } from '../../clusters/config';
import {
  addHostEntry,
  checkHostEntry,
  hostEntry,
  listAliases,
  readSshCommand,
  type SshCommand,
} from '../../clusters/hosts';
import { withProgress } from '../cancellation';
import { askText, choose } from '../quickInput';
import { addClusterSetting } from '../settings';
import type { Services } from './target';

const TITLE = 'Add Cluster';

export async function addCluster(services: Services): Promise<Cluster | undefined> {
  const { clusters } = services;
  const find = (host: string): Cluster | undefined => clusters.all.find(({ config }) => config.host === host);
  const aliases = await listAliases();
  const other = {
    label: '$(edit) Another host…',
    description: "a host name, or the ssh command from your site's guide",
    alwaysShow: true,
  };
  const unused = aliases.filter((alias) => !find(alias)).map((label) => ({ label }));
  const placeHolder = "Choose the cluster's login node from your ssh config";
  const picked = unused.length === 0 ? other : await choose([...unused, other], { title: TITLE, placeHolder });
  const host = picked === other ? await askForHost(services, aliases) : picked?.label;
  if (!host) return undefined;

  // It has an entry already, which needs correcting and not a twin.
  const mistake = find(host) ? undefined : clusters.mistakes.find((each) => each.host === host);
  if (mistake) throw mistake.problem;
  if (!find(host)) await addClusterSetting(host);
  return find(host);
}

/** A host to use as it is, or a command that needs a Host entry. Throws a reason if it is neither. */
function readTyped(text: string, aliases: readonly string[]): string | SshCommand {
  if (!('field' in parseClusterConfig({ host: text }))) return text.trim();
  const command = readSshCommand(text, thisComputer());
  if (!aliases.includes(command.hostname)) return command;
  if (command.directives.length === 0) return command.hostname;
  throw new Error(`Your ssh config has an entry for ${command.hostname} already. Add the options there.`);
}

async function askForHost(services: Services, aliases: readonly string[]): Promise<string | undefined> {
  const text = await askText({
    title: TITLE,
    prompt: "The ssh command from your site's guide, or just the login node's name",
    placeHolder: 'ssh -J me@gateway.example.org me@login.example.org',
    validateInput(value) {
      try {
        readTyped(value, aliases);
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    },
  });
  const typed = text === undefined ? undefined : readTyped(text, aliases);
  return typeof typed === 'object' ? addToSshConfig(services, typed, aliases) : typed;
}

async function addToSshConfig(
  { documents }: Services,
  command: SshCommand,
  aliases: readonly string[],
): Promise<string | undefined> {
  const typed = await askText({
    title: TITLE,
    prompt: 'A short name for this cluster. It will also work after "ssh" in a terminal.',
    value: command.hostname.replace(/^login\d*\.(?=.*\.)/, '').replace(/(?<=[a-z].*)\..*|:/gi, ''),
    validateInput(name) {
      if (aliases.includes(name.trim())) return 'Your ssh config has a host of that name already.';
      return /^\s*\w[\w.-]*\s*$/.test(name) ? undefined : 'Use letters, digits, dots and dashes.';
    },
  });
  if (typed === undefined) return undefined;

  const alias = typed.trim();
  const entry = hostEntry(alias, command);
  const computer = thisComputer();
  await withProgress(alias, 'checking the entry', (signal) => checkHostEntry(alias, entry, computer, signal));
  const leftOut = command.leftOut.length > 0 ? `\nNot needed, and left out: ${command.leftOut.join(', ')}` : '';
  const options = { modal: true, detail: entry + leftOut };
  if (!(await vscode.window.showInformationMessage('Add this entry to ~/.ssh/config?', options, 'Add')))
    return undefined;
  try {
    await addHostEntry(entry, computer);
    return alias;
  } catch (error) {
    if (isProblem(error, 'ssh-config-unchanged')) await documents.show('Host entry.txt', entry);
    throw error;
  }
}
