import findVtuneSh from './findVtune.sh';

/** Finds out whether a tool is installed, without starting it in earnest. */
export interface ToolProbe {
  readonly id: string;
  readonly title: string;
  /** Whether it is worth a warning when it is not there. */
  readonly isExpected: boolean;
  /** Bash that sets $program to the tool's command line program, or to nothing. */
  readonly find: string;
}

export const TOOL_PROBES: readonly ToolProbe[] = [
  { id: 'vtune', title: 'VTune', isExpected: true, find: `${findVtuneSh}program=\${backend:+\${backend%/*}/vtune}` },
  { id: 'perf', title: 'perf', isExpected: false, find: 'program=$(type -P perf)' },
  { id: 'ncu', title: 'Nsight Compute', isExpected: false, find: 'program=$(type -P ncu)' },
  { id: 'nsys', title: 'Nsight Systems', isExpected: false, find: 'program=$(type -P nsys)' },
  { id: 'tensorboard', title: 'TensorBoard', isExpected: false, find: 'program=$(type -P tensorboard)' },
];

export function probeScript({ find }: ToolProbe): string {
  return `${find}\n[ -z "$program" ] || printf '\\nfound %s\\n%s\\n' "\${program%/*}" "$(timeout 20 "$program" --version 2>/dev/null)"`;
}

export function parseProbe(stdout: string): { directory: string; version: string | undefined } | undefined {
  const [, directory, said = ''] = /^found (\/.*)\n([^]*)/m.exec(stdout) ?? [];
  return directory === undefined ? undefined : { directory, version: /\d+(\.\d+)+/.exec(said)?.[0] };
}
