import { Problem } from '../../base/problem';
import { assignments, commandLine } from '../../base/shell';
import { launchPrograms } from '../collection/scripts';
import { wrapProgram } from '../collection/wrapProgram';
import { releaseOf } from '../nsight/nsight';
import { withToolArgs } from '../nsight/scripts';
import versionSh from '../nsight/version.sh';
import type { Attachment, CommandFacts, LaunchSpec, Programs, ReachedProcess, Site, WaitingProcess } from '../profiler';
import attachSh from './attach.sh';
import checkSh from './check.sh';
import findPortSh from './findPort.sh';
import { ncuProblems } from './problems';

/** The ports that Nsight Compute tries when it looks for processes. It skips the last of the 64 that it names. */
const SCANNED_PORTS = Array.from({ length: 63 }, (_, index) => 49152 + index);

/** On the node, above the range that Linux hands out, so that no port of the program's own is taken for ncu's. */
const FIRST_PORT = 61152;
const PORT_COUNT = 256;

/** `localReleases` are such as 2026.1. If there are any, the node's ncu must be one of them. */
function attachPrograms(site: Site, spec: LaunchSpec, localReleases: readonly string[], facts: CommandFacts): Programs {
  const ports = ['--port', String(FIRST_PORT), '--max-connections', String(PORT_COUNT)];
  const others = withToolArgs([{ long: '--target-processes', value: 'all' }], spec.toolArgs ?? []);
  const rankScript = wrapProgram({
    words: commandLine(['--mode=launch', ...ports, ...others]),
    stop: '# shellcheck disable=SC2046\nkill -s KILL $(rank_processes)',
    watch: assignments({ first_port: FIRST_PORT, last_port: FIRST_PORT + PORT_COUNT - 1 }) + findPortSh,
  });
  const steps = assignments({ local_releases: localReleases.join(' ') }) + versionSh + checkSh + attachSh;
  return launchPrograms(site, { spec, tool: 'ncu', result: '$RP_RUN/ranks', rankScript, steps }, facts);
}

function parseNotes(notes: readonly string[]): { version: string; processes: WaitingProcess[] } {
  const rows = notes.map((note) => note.split(' '));
  return {
    version: rows.find(([kind]) => kind === 'version')?.[1] ?? '',
    processes: rows
      .filter(([kind, , , , pid]) => kind === 'port' && pid !== undefined)
      .map(([, rank, node = '', port, pid]) => ({ rank: Number(rank), node, port: Number(port), pid: Number(pid) })),
  };
}

const EXPOSURE =
  "Nsight Compute's port has no login. Until the program ends, anyone who can reach its node over the network, " +
  'and any other user of this computer, can attach to it and read its memory.';

function instructionsFor({ rank, node, pid, localPort, version }: ReachedProcess): string {
  return [
    `Rank ${rank} waits on ${node}, behind local port ${localPort}. In Nsight Compute ${releaseOf(version)}:`,
    '  1. Click Start Activity.',
    '  2. Choose the connection localhost, and the activity Interactive Profile.',
    `  3. On the Attach tab, select process ${pid} and click Attach.`,
  ].join('\n');
}

const problem = (code: 'cuda-unused' | 'ports-taken', place: string): Problem =>
  new Problem(code, { place }, ncuProblems[code]({ place }));

export const attachment: Attachment = {
  localPorts: SCANNED_PORTS,
  exposure: EXPOSURE,
  programs: attachPrograms,
  parseNotes,
  instructionsFor,
  commandFor: ({ localPort }) => `ncu --mode=attach --hostname 127.0.0.1 --port ${localPort} --max-connections 2`,
  explainNoWait: (place) => problem('cuda-unused', place),
  explainPortsTaken: () => problem('ports-taken', 'this computer'),
};
