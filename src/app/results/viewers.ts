import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { posix } from 'node:path';
import { Problem } from '../../base/problem';
import { linesOf } from '../../base/text';
import type { LoginNode } from '../../clusters/loginNode';
import { shownRunOf, type Result } from '../../profile/result';
import { profilerWithId } from '../../profilers';
import { markedDirectoriesScript } from '../../supervisor/resultFiles';
import type { GuiTool } from '../../webTools/guiTool';
import type { Cluster } from '../clusters/cluster';
import type { FrontEnd } from '../frontEnd';
import { compareReleases, findInstallations } from '../profiling/installations';
import { readSummary } from './contents';
import { directoryFor, listReports, profilerFor, rootFor } from './store';

export type ViewerKind = 'web' | 'desktop';

export const viewerKindOf = ({ tool }: Result): ViewerKind | undefined => profilerWithId(tool)?.viewer?.kind;

const noReport = ({ name }: LoginNode, path: string): Problem =>
  new Problem('result-unreadable', { place: name, path, detail: 'it has no report', fault: 'no-report' });

export interface WebPage {
  /** The node that it was collected on or, where its name does not say that, its directory. */
  readonly label: string;
  /** Its directory in the result. */
  readonly description: string;
  readonly page: string;
}

/** The server that shows a result, and its pages there. Under MPI, there is one for each node. */
export async function webPagesOf(
  loginNode: LoginNode,
  result: Result,
  signal: AbortSignal,
): Promise<{ tool: GuiTool; pages: WebPage[] }> {
  const { tool, path } = shownRunOf(result);
  const { viewer, marker } = profilerFor(loginNode, tool, path);
  if (viewer?.kind !== 'web') throw new Error(`${tool} has no web GUI`);
  const { stdout } = await loginNode.run(markedDirectoriesScript(rootFor(loginNode, tool), path, marker), signal);
  const pages = linesOf(stdout).map((directory) => {
    const [rank, name] = [posix.basename(posix.dirname(directory)), posix.basename(directory)];
    return { label: /\.(.+)/.exec(name)?.[1] ?? rank, description: `${rank}/${name}`, page: viewer.pageOf(directory) };
  });
  if (pages.length === 0) throw noReport(loginNode, path);
  return { tool: viewer.tool(loginNode.config[directoryFor(tool)]), pages };
}

export interface DesktopReports {
  /** The paths of its reports on the cluster: one for each rank. */
  readonly reports: readonly string[];
  /** Starts the newest copy of the viewer on a report that has been downloaded. */
  open(copy: string): Promise<void>;
}

/** Undefined if the viewer here is older than the reports, and the user would rather not try it. */
export async function findDesktopReports(
  frontEnd: FrontEnd,
  cluster: Cluster,
  result: Result,
  directories: readonly string[],
): Promise<DesktopReports | undefined> {
  const { loginNode } = cluster;
  const profiler = profilerFor(loginNode, result.tool, result.path);
  const { viewer } = profiler;
  if (viewer?.kind !== 'desktop') throw new Error(`${result.tool} has no desktop viewer`);
  const [newest] = await findInstallations(profiler, viewer, [viewer.program], directories, cluster.computer);
  if (!newest) throw viewer.explainMissing();

  const [reports, summary] = await frontEnd.withProgress(cluster.name, 'listing the reports', (signal) =>
    Promise.all([
      listReports(loginNode, result, signal),
      result.hasSummary ? readSummary(loginNode, result, signal) : undefined,
    ]),
  );
  if (reports.length === 0) throw noReport(loginNode, result.path);
  if (newest.version !== undefined && compareReleases(viewer, newest.version, summary?.version) < 0) {
    const detail = `The report is from ${summary?.version ?? ''}, and the newest here is ${newest.version}. It may not open, or lack parts.`;
    if (!(await frontEnd.confirm(`Your ${viewer.program} is older than this report.`, detail, 'Open Anyway')))
      return undefined;
  }
  return {
    reports,
    async open(copy) {
      const gui = spawn(newest.program, [copy], { detached: true, stdio: 'ignore' });
      gui.unref();
      await once(gui, 'spawn');
    },
  };
}
