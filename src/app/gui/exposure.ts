import { Problem } from '../../base/problem';
import type { Cluster } from '../clusters/cluster';
import type { GuardedProxy } from '../../proxy/proxy';
import type { GuiTool } from '../../webTools/guiTool';

interface Exposure {
  readonly cluster: Cluster;
  readonly tool: GuiTool;
  readonly node: string;
  readonly proxy: GuardedProxy;
  /** No other user's job can be on the node. */
  readonly isAlone: boolean;
  /** The user typed the command on a command line, which is their yes. */
  readonly isAgreed: boolean;
}

/** Points out, once for each cluster and tool, that others on the node can open a tool with no login. */
export async function checkExposure(
  { cluster, tool, node, proxy, isAlone, isAgreed }: Exposure,
  signal: AbortSignal,
): Promise<void> {
  const { prompter, log } = cluster.environment;
  const consent = cluster.memory.exposureConsent(tool.id);
  const { isOnNetwork } = proxy.endpoint;
  if (tool.hasLogin || (!isOnNetwork && isAlone)) return;
  if ((await consent.get()) || !(await proxy.admitsStrangers(signal))) return;

  const others = isOnNetwork ? `who can reach ${node} over the network` : `with a job or a shell on ${node}`;
  const text = `${tool.title} has no login. Anyone ${others} can open it and act as you.`;
  if (isAgreed) log.warn(text);
  else if (!(await prompter.confirm({ place: cluster.name, text, yes: 'Open Anyway' }, signal))) {
    throw new Problem('tool-exposed', { place: node, tool: tool.title });
  }
  await consent.set(true);
}
