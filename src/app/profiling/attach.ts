import type { Duplex } from 'node:stream';
import { onAbort, withAnySignal } from '../../base/abort';
import { Problem } from '../../base/problem';
import type { JobNode } from '../../clusters/allocations/jobNode';
import { SharedRoute } from '../../clusters/routes/sharedRoute';
import { profilerWithId } from '../../profilers';
import type {
  Attachment,
  DesktopViewer,
  Profiler,
  ProfileSpec,
  ReachedProcess,
  WaitingProcess,
} from '../../profilers/profiler';
import { forwardPort } from '../../proxy/forward';
import { submitterIn } from '../../schedulers/submitLine';
import type { Cluster } from '../clusters/cluster';
import { findMark } from './command';
import { findInstallations } from './installations';
import { runToEnd, siteOf, type WorkOptions } from './work';

export interface AttachOptions extends Omit<WorkOptions, 'detach'> {
  /** Where else to look for the viewer on this computer. */
  readonly directories: readonly string[];
  /** Called for each process, once its port has been reached. */
  readonly onReady: (process: ReachedProcess, how: { instructions: string; command: string }) => void;
}

function attachableProfiler(tool: string): { profiler: Profiler; viewer: DesktopViewer; attachment: Attachment } {
  const profiler = profilerWithId(tool);
  if (!profiler?.attachment || profiler.viewer?.kind !== 'desktop') throw new Error(`${tool} cannot be attached`);
  return { profiler, viewer: profiler.viewer, attachment: profiler.attachment };
}

/** What the user agrees to by attaching. */
export function exposureOf({ tool }: ProfileSpec): { title: string; text: string } {
  const { profiler, attachment } = attachableProfiler(tool);
  return { title: profiler.title, text: attachment.exposure };
}

/** Starts a program suspended, and makes it look local to the profiler's viewer. Resolves with its exit status, unless it is stopped. */
export async function attach(cluster: Cluster, spec: ProfileSpec, options: AttachOptions): Promise<number | undefined> {
  const { profiler, viewer, attachment } = attachableProfiler(spec.tool);
  const installations = await findInstallations(
    profiler,
    viewer,
    [viewer.program, profiler.program],
    options.directories,
    cluster.computer,
  );
  const versions = installations.map(({ version }) => version);
  // One whose version is unknown may be the right one.
  const releases = versions.every((version) => version !== undefined)
    ? [...new Set(versions.map((version) => viewer.releaseOf(version)))]
    : [];
  const loginNode = await cluster.connect(options.stop);
  if (submitterIn(spec.command) !== undefined)
    throw new Problem('job-script-unfit', {
      place: cluster.name,
      detail: `${profiler.title} can attach only to a command`,
      advice: "Give the program's own command line.",
      isInCommand: true,
    });
  const facts = await findMark(loginNode, spec, options.stop);

  const session = new AbortController();
  const known = new Set<string>();
  function onNotes(notes: readonly string[], node: JobNode): void {
    const { version, processes } = attachment.parseNotes(notes);
    for (const process of processes) {
      const key = `${process.node} ${process.pid}`;
      if (known.has(key)) continue;
      known.add(key);
      forward(attachment, node, process, session.signal).then(
        (localPort) => {
          const reached = { ...process, localPort, version };
          options.onReady(reached, {
            instructions: attachment.instructionsFor(reached),
            command: attachment.commandFor(reached),
          });
        },
        (error: unknown) => session.abort(error),
      );
    }
  }

  try {
    const work = {
      title: profiler.title,
      localReleases: releases,
      programs: attachment.programs(siteOf(loginNode), spec, releases, facts),
      onNotes,
    };
    const { status, place, detail } = await withAnySignal([options.stop, session.signal], (stop) =>
      runToEnd(loginNode, work, { ...options, stop, detach: new AbortController().signal }),
    );
    session.signal.throwIfAborted();
    if (options.stop.aborted) return undefined;
    if (known.size > 0) return status;
    throw status === 0
      ? attachment.explainNoWait(place)
      : new Problem('tool-exited', { place, tool: 'The program', status, detail });
  } finally {
    session.abort();
  }
}

/** Resolves with a local port that leads to the process until `signal` aborts. */
async function forward(
  attachment: Attachment,
  node: JobNode,
  process: WaitingProcess,
  signal: AbortSignal,
): Promise<number> {
  const route = SharedRoute.share(node);
  onAbort(signal, () => route.close());
  const shortName = (name: string): string => name.replace(/\..*/, '');
  const address = shortName(process.node) === shortName(node.name) ? '127.0.0.1' : process.node;
  async function dial(dialSignal: AbortSignal): Promise<Duplex> {
    await route.open(dialSignal, 'background');
    return route.dial(address, process.port, dialSignal);
  }

  await route.open(signal, 'user');
  (await dial(signal)).destroy();
  const listener = await forwardPort(attachment.localPorts, dial).catch(() => {
    throw attachment.explainPortsTaken();
  });
  onAbort(signal, () => listener.close());
  return listener.port;
}
