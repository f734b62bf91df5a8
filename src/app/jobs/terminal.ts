import type { Terminal, TerminalSize } from '../../base/host';
import { Problem } from '../../base/problem';
import { commandLine } from '../../base/shell';
import { digestOf, linesOf } from '../../base/text';
import { Allocation } from '../../clusters/allocations/allocation';
import type { JobNode } from '../../clusters/allocations/jobNode';
import { Lease } from '../../clusters/allocations/lease';
import { Run } from '../../clusters/allocations/run';
import type { LiveAllocation } from '../../clusters/jobs/snapshot';
import { SharedRoute } from '../../clusters/routes/sharedRoute';
import environmentSh from '../../supervisor/sh/environment.sh';
import processesSh from '../../supervisor/sh/processes.sh';
import terminalProgramsSh from '../../supervisor/sh/terminalPrograms.sh';
import type { Cluster } from '../clusters/cluster';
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
  const allocation = new Allocation(await cluster.connect(signal), live);
  const lease = new Lease(allocation, () => true);
  try {
    const { setup } = cluster.config;
    const request = { key: `environment-${digestOf(setup)}`, setup, script: environmentSh, replace: false };
    const run = await Run.request(allocation, request);
    const node = await awaitNode(allocation, () => undefined, signal);
    const names = { tool: 'The shell', place: node.name };
    const file = await run.awaitReady(SETUP_SECONDS, names, signal);
    if (file === undefined) throw new Problem('tool-silent', { ...names, detail: await run.lastLines(signal) });

    const shell = ['bash', '--norc', '-c', '. "$1"; export RP_TERMINAL=$$; exec "${SHELL:-bash}"', 'bash', file];
    const terminal = await openOn(node, shell, size, signal);
    terminal.stream.once('close', () => void lease.detach());
    return terminal;
  } catch (error) {
    await lease.detach();
    throw error;
  }
}

/** What is running in the job's terminals, whichever window opened them. Undefined if the node does not say in time. */
export async function programsInTerminals(allocation: Allocation, signal: AbortSignal): Promise<string[] | undefined> {
  const script = `dir=$RP_ALLOCATION collector_names=''\n${processesSh}${terminalProgramsSh}`;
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
  const { connection, environment } = node.allocation.loginNode;
  const step = node.allocation.scheduler.stepCommand?.(node.allocation.address, node.name, 'terminal');
  if (step)
    return connection.openTerminal(
      `${environment.publicPreamble}exec ${commandLine([...step, ...shell])}`,
      size,
      signal,
    );

  const route = SharedRoute.share(node);
  try {
    await route.open(signal, 'user');
    const terminal = await route.connection.openTerminal(`exec ${commandLine(shell)}`, size, signal);
    terminal.stream.once('close', () => route.close());
    return terminal;
  } catch (error) {
    route.close();
    throw error;
  }
}
