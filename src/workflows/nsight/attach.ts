import type { Duplex } from 'node:stream';
import { onAbort, withAnySignal } from '../../base/abort';
import { Problem } from '../../base/problem';
import type { Cluster } from '../../clusters/cluster';
import type { JobNode } from '../../clusters/jobNode';
import { Route } from '../../clusters/routes/route';
import { forwardPort } from '../../proxy/forward';
import { submitterIn } from '../../tools/collect/command';
import { attachPrograms, parseAttachNotes, SCANNED_PORTS, type WaitingProcess } from '../../tools/collect/ncu/attach';
import type { LaunchSpec } from '../../tools/collect/profiler';
import { findMark } from '../results/spec';
import { runToEnd, siteOf, type WorkOptions } from '../results/work';
import { findInstallations, releaseOf } from './installations';

export interface Attachable extends WaitingProcess {
  readonly localPort: number;
  /** That of ncu on the node. */
  readonly version: string;
}

export interface AttachOptions extends Omit<WorkOptions, 'detach'> {
  /** Where else to look for Nsight Compute on this computer. */
  readonly directories: readonly string[];
  /** Called for each process, once its port has been reached. */
  readonly onReady: (process: Attachable) => void;
}

export const EXPOSURE =
  "Nsight Compute's port has no login. Until the program ends, anyone who can reach its node over the network, " +
  'and any other user of this computer, can attach to it and read its memory.';

export function instructionsFor({ rank, node, pid, localPort, version }: Attachable): string {
  return [
    `Rank ${rank} waits on ${node}, behind local port ${localPort}. In Nsight Compute ${releaseOf(version)}:`,
    '  1. Click Start Activity.',
    '  2. Choose the connection localhost, and the activity Interactive Profile.',
    `  3. On the Attach tab, select process ${pid} and click Attach.`,
  ].join('\n');
}

/** Starts a program suspended, and makes it look local to Nsight Compute. Resolves with its exit status, unless it is stopped. */
export async function attach(cluster: Cluster, spec: LaunchSpec, options: AttachOptions): Promise<number | undefined> {
  const installations = await findInstallations('ncu', ['ncu-ui', 'ncu'], options.directories, cluster.computer);
  const versions = installations.map(({ version }) => version);
  // One whose version is unknown may be the right one.
  const releases = versions.every((version) => version !== undefined) ? [...new Set(versions.map(releaseOf))] : [];
  await cluster.connect(options.stop);
  if (submitterIn(spec.command) !== undefined)
    throw new Problem('job-script-unfit', {
      place: cluster.name,
      words: 'Nsight Compute can attach only to a command',
      advice: "Give the program's own command line.",
    });
  const findings = await findMark(cluster, spec, options.stop);

  const session = new AbortController();
  const known = new Set<string>();
  function onNotes(notes: readonly string[], node: JobNode): void {
    const { version, processes } = parseAttachNotes(notes);
    for (const process of processes) {
      const key = `${process.node} ${process.pid}`;
      if (known.has(key)) continue;
      known.add(key);
      forward(node, process, session.signal).then(
        (localPort) => options.onReady({ ...process, localPort, version }),
        (error: unknown) => session.abort(error),
      );
    }
  }

  try {
    const work = {
      title: 'Nsight Compute',
      localVersions: releases,
      programs: attachPrograms(siteOf(cluster), spec, releases, findings),
      onNotes,
    };
    const { status, place, words } = await withAnySignal([options.stop, session.signal], (stop) =>
      runToEnd(cluster, work, { ...options, stop, detach: new AbortController().signal }),
    );
    session.signal.throwIfAborted();
    if (options.stop.aborted) return undefined;
    if (known.size > 0) return status;
    throw status === 0
      ? new Problem('cuda-unused', { place })
      : new Problem('tool-exited', { place, tool: 'The program', status, words });
  } finally {
    session.abort();
  }
}

/** Resolves with a local port that leads to the process until `signal` aborts. */
async function forward(node: JobNode, process: WaitingProcess, signal: AbortSignal): Promise<number> {
  const route = Route.share(node);
  onAbort(signal, () => route.close());
  const shortName = (name: string): string => name.replace(/\..*/, '');
  const address = shortName(process.node) === shortName(node.name) ? '127.0.0.1' : process.node;
  async function dial(dialSignal: AbortSignal): Promise<Duplex> {
    await route.open(dialSignal, 'background');
    return route.dial(address, process.port, dialSignal);
  }

  await route.open(signal, 'user');
  (await dial(signal)).destroy();
  const listener = await forwardPort(SCANNED_PORTS, dial).catch(() => {
    throw new Problem('ports-taken', { place: 'this computer' });
  });
  onAbort(signal, () => listener.close());
  return listener.port;
}
