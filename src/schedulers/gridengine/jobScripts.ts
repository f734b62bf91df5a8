import type { CommandOption } from '../../base/commandLine';
import { commandLine, quote } from '../../base/shell';
import { WINDOWS_LINE_ENDS, type JobScripts, type Obstacle, type ScriptCall } from '../scheduler';
import noticeSh from './notice.sh';
import { readQsubOptions, resourceArguments } from './qsub';
import scriptShellSh from './scriptShell.sh';

const MARK = /^(\{profiler\}|\$REMOTE_PROFILER)$/;

/**
 * The copy that is submitted is a script, and env starts it by its #! line whatever the queue's shell is. Under -sync y,
 * qsub would keep the job's id in its buffer until the job is over.
 */
const OWN_OPTIONS = ['-terse', '-b', 'n', '-S', '/usr/bin/env', '-sync', 'n'];
const REPLACED = /^-(terse|b|S|shell|sync)$/;

/** As other schedulers do, it gives TERM to the whole job. The supervisor has a process group of its own. */
const END_ON_NOTICE = `${noticeSh}rp_on_notice ${quote('read -r _ pid _ <"$RP_ALLOCATION/pulse"; kill -s TERM $pid 0')}\n`;

const valueIn = (options: readonly CommandOption[], option: string): string | undefined =>
  options.findLast(({ name }) => name === option)?.value;

export const jobScripts: JobScripts = {
  program: 'qsub',
  extensions: ['sge', 'qsub'],

  readCall(args) {
    const { options, operands } = readQsubOptions(args);
    if (valueIn(options, '-b')?.startsWith('y')) {
      // The job's shell gets the words as one line, unless -shell says that there is none.
      const isLiteral = valueIn(options, '-shell')?.startsWith('n');
      const line = operands.map((word) => (isLiteral && !MARK.test(word) ? quote(word) : word)).join(' ');
      const name = operands.flatMap((word) => word.split(' ')).find((word) => !MARK.test(word));
      return { options, text: line && `${line}\n`, name, scriptArguments: [] };
    }
    const [first, ...scriptArguments] = operands;
    const file = first === '-' ? undefined : first;
    return { options, file, name: file, scriptArguments };
  },

  // qsub then prints the job as it has read it, from the sge_request files, the script and the command line.
  dryRun: (args) => ['-verify', ...args],

  plan(call, { header, hasCarriageReturns, dryRun }, defaults, overrides) {
    if (!/^job_number: /m.test(dryRun)) return { refusal: dryRun };
    const obstacle = obstacleIn(call, hasCarriageReturns, dryRun);
    if (obstacle) return obstacle;

    // The script's text is in the middle of the fields.
    const [fields = '', script = ''] = dryRun.split(/^script_ptr:/m);
    const field = (name: string): string => new RegExp(`^${name}: +(.*)`, 'm').exec(fields)?.[1] ?? '';
    // A script that has asked for warning signals, or names them, is left to deal with them.
    const hasOwnNotice =
      field('notify') === 'TRUE' || /USR[12]/.test(script) || /\bs_(rt|cpu|vmem)=/.test(field('hard resource_list'));
    const prefix = valueIn(call.options, '-C') ?? '#$';
    const hasQueue = script
      .split('\n')
      .some((line) => line.startsWith(prefix) && /(^|\s)-q\s/.test(line.slice(prefix.length)));

    // qsub takes the last value that it reads, but adds a second -q to the first.
    const filled = readQsubOptions(resourceArguments(defaults)).options.filter(
      ({ name }) => name !== '-q' || !hasQueue,
    );
    const given = readQsubOptions(resourceArguments(overrides)).options.filter(
      ({ name }) => name !== '-q' || valueIn(call.options, '-q') === undefined,
    );
    return {
      directives:
        filled.length > 0
          ? [`${prefix} ${filled.flatMap(({ words }) => words.map(directiveWord)).join(' ')} -hard`]
          : [],
      options: [
        ...given.flatMap(({ words }) => words),
        '-hard',
        ...call.options.flatMap(({ name, words }) => (REPLACED.test(name) ? [] : words)),
        ...OWN_OPTIONS,
        ...(hasOwnNotice ? [] : ['-notify']),
      ],
      header: `${scriptShellSh}${commandLine(['rp_choose_shell', field('shell_list'), kindOf(call, header)])}\n${hasOwnNotice ? '' : END_ON_NOTICE}`,
    };
  },
};

const directiveWord = (word: string): string => (/[\s#']/.test(word) ? `"${word}"` : word);

function kindOf({ text, options }: ScriptCall, header: string): string {
  if (text !== undefined) return valueIn(options, '-shell')?.startsWith('n') ? 'program' : 'command';
  return header.startsWith('#!') ? '#!' : 'plain';
}

function obstacleIn({ options }: ScriptCall, hasCarriageReturns: boolean, dryRun: string): Obstacle | undefined {
  const tasks = [...dryRun.matchAll(/^job-array tasks: {12}(\S+)/gm)].at(-1)?.[1];
  if (tasks !== undefined && !/^(\d+)-\1:1$/.test(tasks))
    return { obstacle: `it is an array of jobs (${tasks})`, advice: 'Choose one member, as in "qsub -t 1 job.sh".' };
  const check = options.find(({ name, value = '' }) => name === '-verify' || (name === '-w' && /^[vp]$/.test(value)));
  if (check) return { obstacle: `${check.words.join(' ')} submits no job`, advice: 'Leave that option out.' };
  if (hasCarriageReturns) return WINDOWS_LINE_ENDS;
  return undefined;
}
