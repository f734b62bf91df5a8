import { digestOf } from '../base/digest';
import type { Terminal, TerminalSize } from '../base/host';
import { Problem } from '../base/problem';
import { commandLine } from '../base/shell';
import { linesOf } from '../base/text';
import { Allocation } from '../clusters/allocation';
import type { Cluster } from '../clusters/cluster';
import type { JobNode } from '../clusters/jobNode';
import { Lease } from '../clusters/lease';
import { Route } from '../clusters/routes/route';
import { Run } from '../clusters/run';
import type { LiveAllocation } from '../clusters/status';
import environmentSh from '../supervisor/sh/environment.sh';
import processesSh from '../supervisor/sh/processes.sh';
import terminalProgramsSh from '../supervisor/sh/terminalPrograms.sh';
import { awaitNode } from './awaitStart';

const SETUP_SECONDS = 60;
const LISTING_SECONDS = 10;

/** The user's shell on an allocation's node, with the job's environment. The job is in use while it is open. */
export async function openNodeTerminal(
  cluster: Cluster,
  live: LiveAllocation,
  size: TerminalSize,
  signal: AbortSignal,
): Promise<Terminal> {
  await cluster.connect(signal);
  const allocation = new Allocation(cluster, live);
  const lease = new Lease(allocation, () => true);
  try {
    const { setup } = cluster.config;
    const request = { key: `environment-${digestOf(setup)}`, setup, script: environmentSh, replace: false };
    const run = await Run.request(allocation, request);
    const node = await awaitNode(allocation, () => undefined, signal);
    const names = { tool: 'The shell', place: node.name };
    const file = await run.awaitReady(SETUP_SECONDS, names, signal);
    if (file === undefined) throw new Problem('tool-silent', { ...names, words: await run.lastLines(signal) });

    const shell = ['bash', '--norc', '-c', '. "$1"; export RP_TERMINAL=$$; exec "${SHELL:-bash}"', 'bash', file];
    const terminal = await openOn(node, shell, size, signal);
    terminal.stream.once('close', () => void lease.giveUp());
    return terminal;
  } catch (error) {
    await lease.giveUp();
    throw error;
  }
}

/** What is running in the job's terminals, whichever window opened them. Undefined if the node does not say in time. */
export async function programsInTerminals(allocation: Allocation, signal: AbortSignal): Promise<string[] | undefined> {
  const script = `dir=$RP_ALLOCATION\n${processesSh}${terminalProgramsSh}`;
  const run = await Run.request(allocation, { key: 'programs', setup: [], script, replace: true });
  const names = await run.read('programs', LISTING_SECONDS, signal);
  return names === undefined ? undefined : linesOf(names);
}

/** A step of the job is the better way in, since it is sure to get the job's cgroup and devices. */
async function openOn(
  node: JobNode,
  shell: readonly string[],
  size: TerminalSize,
  signal: AbortSignal,
): Promise<Terminal> {
  const { connection, publicPreamble } = node.allocation.cluster.loginNode;
  const step = node.allocation.scheduler.stepCommand?.(node.allocation.address, node.name, 'terminal');
  if (step) return connection.openTerminal(`${publicPreamble}exec ${commandLine([...step, ...shell])}`, size, signal);

  const route = Route.share(node);
  try {
    await route.open(signal, 'user');
    const terminal = await route.link.openTerminal(`exec ${commandLine(shell)}`, size, signal);
    terminal.stream.once('close', () => route.close());
    return terminal;
  } catch (error) {
    route.close();
    throw error;
  }
}
