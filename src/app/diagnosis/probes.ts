import { profilers } from '../../profilers';

/** Finds out whether a tool is installed, without starting it in earnest. */
interface ToolProbe {
  readonly id: string;
  readonly title: string;
  /** Whether it is worth a warning when it is not there. */
  readonly isExpected: boolean;
  /** Bash that sets $program to the tool's command line program, or to nothing. */
  readonly find: string;
}

const onPath = (program: string): string => `program=$(type -P ${program})`;

export const TOOL_PROBES: readonly ToolProbe[] = [
  ...profilers.map(({ id, title, program, isExpected = false, probe = onPath(program) }) => ({
    id,
    title,
    isExpected,
    find: probe,
  })),
  { id: 'tensorboard', title: 'TensorBoard', isExpected: false, find: onPath('tensorboard') },
].sort((a, b) => Number(b.isExpected) - Number(a.isExpected));

export function probeScript({ find }: ToolProbe): string {
  return `${find}\n[ -z "$program" ] || printf '\\nfound %s\\n%s\\n' "\${program%/*}" "$(timeout 20 "$program" --version 2>/dev/null)"`;
}

export function parseProbe(stdout: string): { directory: string; version: string | undefined } | undefined {
  const [, directory, said = ''] = /^found (\/.*)\n([^]*)/m.exec(stdout) ?? [];
  return directory === undefined ? undefined : { directory, version: /\d+(\.\d+)+/.exec(said)?.[0] };
}
