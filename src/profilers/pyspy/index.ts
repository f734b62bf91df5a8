import * as z from 'zod/mini';
import {
  askAdministrator,
  editTask,
  quoting,
  sysctlRequest,
  type Explanation,
  type Said,
} from '../../base/catalogue/explanation';
import type { Options } from '../../base/option';
import { assignments, commandLine } from '../../base/shell';
import type { Profiler } from '../profiler';
import { TABLES_PART } from '../tables';
import pySpySh from './pyspy.sh';
import rankSh from './rank.sh';
import stacksAwk from './stacks.awk';

const USUAL_RATE = '100';
const RATE = /^(?:-r=? ?|--rate[= ])(\d+)\b/;
/** Any other argument, such as --gil or --duration, may drop samples at work, which would then be taken for idle ones. */
const KEEPS_ALL_WORK = /^(-r|--rate|\d+$)/;
const PYTHON_WORD = /(^|\/)(i?python[\d.]*|torchrun|pytest)$|\.py$/;
const INTERPRETER = /^(lib)?python[\d.]*[a-z]*(\.so[\d.]*)?$/;
const LEAST_INTERPRETER_SHARE = 0.05;

const options = {
  native: {
    schema: z.boolean(),
    flag: '--native',
    label: 'Native frames',
    help: 'Let py-spy also record the C, C++ and Fortran functions that Python calls. This separates waiting in MPI from work.',
    see: '[Native frames](python.md#native-frames)',
  },
} satisfies Options;

/** `detail` is py-spy's error, if it has tried to record a Python program that has then ended. */
function explainNoRecording({ place, detail }: Said): Explanation {
  if (detail !== '')
    return {
      cause: quoting(`The program on ${place} ended before py-spy could record it`, detail),
      remedy: 'Check the arguments in "toolArgs", and that Python runs for more than a moment.',
      actions: [editTask('toolArgs')],
    };
  return {
    cause: `py-spy has seen no Python program on ${place}.`,
    remedy: 'Check that the command runs Python for more than a moment. For a compiled program, choose another tool.',
    actions: [editTask('command')],
  };
}

export const pySpy: Profiler<typeof options> = {
  id: 'py-spy',
  title: 'py-spy',
  program: 'py-spy',
  options,
  marker: '*.pyspy',
  endsQuickly: true,
  installHint:
    'It needs no root: run "pip install py-spy" or "conda install -c conda-forge py-spy" in your Python environment there.',
  testCommand: `python3 -c $'import time\\nwhile time.process_time() < 1: pass'`,
  speciality: {
    reason: "In a Python program, py-spy shows your own lines and functions, where perf shows the interpreter's.",
    suitsCommand: (words) => words.some((word) => PYTHON_WORD.test(word)),
    // Time in a compiled extension of the user's is what perf is good for.
    suitsResult: (summary) =>
      (summary.ownShare ?? 0) < 0.5 &&
      summary.tables?.profile.frames.some(({ module }) => INTERPRETER.test(module.name)) === true &&
      summary.functions.some(
        ({ module, totalShare }) => totalShare > LEAST_INTERPRETER_SHARE && INTERPRETER.test(module),
      ),
  },
  problems: {
    'python-not-seen': explainNoRecording,
    'python-unreadable': ({ place, tool, detail }) => ({
      cause: `${place} does not let ${tool} read your programs (ptrace_scope is ${detail}).`,
      ...askAdministrator(sysctlRequest(place, tool, 'kernel.yama.ptrace_scope=1')),
    }),
  },

  rankScript({ native }, toolArgs) {
    const has = (option: RegExp): boolean => toolArgs.some((word) => option.test(word));
    // py-spy refuses a flag that it is given twice.
    const others = toolArgs.filter(
      (word) => !/^(-[nsti]|--(native|subprocesses|threads|idle|full-filenames|nonblocking))$/.test(word),
    );
    const rate = toolArgs.map((word, index) => RATE.exec(`${word} ${toolArgs[index + 1]}`)?.[1]).find(Boolean);
    const variables = assignments({
      RP_SPY_OPTIONS: commandLine(others),
      RP_RATE: rate ?? USUAL_RATE,
      RP_NATIVE: native === true || has(/^(-n|--native)$/) ? 'yes' : '',
      RP_NONBLOCKING: has(/^--nonblocking$/) ? 'yes' : '',
      RP_SUBPROCESSES: has(/^(-s|--subprocesses)$/) ? 'yes' : '',
      RP_KINDS: others.every((word) => KEEPS_ALL_WORK.test(word)) ? 'idle pyspy' : 'pyspy',
    });
    return variables + rankSh;
  },

  script: () => assignments({ stacks_awk: stacksAwk, usual_rate: USUAL_RATE }) + TABLES_PART + pySpySh,
};
