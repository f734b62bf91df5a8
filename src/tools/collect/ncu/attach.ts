import { assignments, commandLine } from '../../../base/shell';
import type { LaunchSpec } from '../profiler';
import { launchPrograms, type Findings, type Programs, type Site } from '../scripts';
import { wrapProgram } from '../wrapProgram';
import attachSh from './attach.sh';
import checkSh from './check.sh';
import findPortSh from './findPort.sh';

/** The ports that Nsight Compute tries when it looks for processes. It skips the last of the 64 that it names. */
export const SCANNED_PORTS = Array.from({ length: 63 }, (_, index) => 49152 + index);

/** On the node, above the range that Linux hands out, so that no port of the program's own is taken for ncu's. */
const FIRST_PORT = 61152;
const PORT_COUNT = 256;

export interface WaitingProcess {
  readonly rank: number;
  readonly node: string;
  readonly port: number;
  readonly pid: number;
}

/** `localReleases` are such as 2026.1. If there are any, the node's ncu must be one of them. */
export function attachPrograms(
  site: Site,
  spec: LaunchSpec,
  localReleases: readonly string[],
  findings: Findings,
): Programs {
  const ports = ['--port', String(FIRST_PORT), '--max-connections', String(PORT_COUNT)];
  const rankScript = wrapProgram({
    words: commandLine(['--mode=launch', '--target-processes', 'all', ...ports, ...(spec.toolArgs ?? [])]),
    stop: 'kill -s KILL $(rank_processes)',
    watch: assignments({ first_port: FIRST_PORT, last_port: FIRST_PORT + PORT_COUNT - 1 }) + findPortSh,
  });
  const steps = assignments({ local_releases: localReleases.join(' ') }) + checkSh + attachSh;
  return launchPrograms(site, { spec, tool: 'ncu', result: '$RP_RUN/ranks', rankScript, steps }, findings);
}

export function parseAttachNotes(notes: readonly string[]): { version: string; processes: WaitingProcess[] } {
  const rows = notes.map((note) => note.split(' '));
  return {
    version: rows.find(([kind]) => kind === 'version')?.[1] ?? '',
    processes: rows
      .filter(([kind, , , , pid]) => kind === 'port' && pid !== undefined)
      .map(([, rank, node = '', port, pid]) => ({ rank: Number(rank), node, port: Number(port), pid: Number(pid) })),
  };
}
