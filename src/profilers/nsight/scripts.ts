// The shell that ncu and nsys have in common. `oldest` is the first release whose reports can be read, such as 2023.1.
import { assignments } from '../../base/shell';
import { wrapProgram } from '../collection/wrapProgram';
import checkRankSh from './checkRank.sh';
import checksSh from './checks.sh';
import versionSh from './version.sh';

/** One of the tool's options that we set. With no value, it is left out. */
interface Flag {
  readonly long: string;
  readonly short?: string;
  readonly value: string | number | undefined;
}

/** Our flags, and then the user's arguments. Both tools refuse an option that is given twice, so ours gives way. */
export function withToolArgs(flags: readonly Flag[], toolArgs: readonly string[]): string[] {
  const isGiven = ({ long, short }: Flag): boolean =>
    toolArgs.some((word) => word.split('=')[0] === long || (short !== undefined && word.startsWith(short)));
  const ours = flags.filter((flag) => flag.value !== undefined && !isGiven(flag));
  return [...ours.flatMap(({ long, value }) => [long, String(value)]), ...toolArgs];
}

/** The mark's part. `words` and `stop` are as for `wrapProgram`. */
export const nsightRankScript = (oldest: string, words: string, stop: string): string =>
  assignments({ RP_OLDEST_RELEASE: oldest }) +
  versionSh +
  checkRankSh +
  wrapProgram({ check: 'check_rank_version', words: `${words} -o "\${RP_OUTPUT//%/%%}/report"`, stop });

/** Defines `check_tool`, `nsight_version` and `can_read_with`. */
export const nsightChecks = (oldest: string): string => assignments({ oldest_release: oldest }) + versionSh + checksSh;
