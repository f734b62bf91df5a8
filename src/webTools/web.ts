import { assignments, pathWord } from '../base/shell';
import { digestOf } from '../base/text';
import type { GuiTool } from './guiTool';
import serverSh from './server.sh';
import webSh from './web.sh';

/** Any web server, as a shell command that listens on $PORT. */
export function webTool(command: string, name?: string): GuiTool {
  return {
    id: `web-${digestOf(name ?? command)}`,
    title: name ?? programOf(command),
    variant: command,
    script: [assignments({ command }), serverSh, webSh].join('\n'),
    needsRestart: false,
    hasLogin: false,
  };
}

const INTERPRETER = /^(python[\d.]*|node|npx|uvx|perl|ruby|julia|Rscript|(ba|z)?sh)$/;

/**
 * The name of the last program in `command` or, for an interpreter, of its module or script. The rest is left out
 * of titles, as it may hold a secret.
 */
function programOf(command: string): string {
  const words = command.split(/&&|;/).at(-1)?.trim().split(/\s+/) ?? [];
  const [program, ...args] = words.filter((word) => !word.includes('=') && word !== 'exec' && word !== 'env');
  const nameOf = (word = ''): string | undefined => /[\w.+-]+$/.exec(word)?.[0];
  const name = nameOf(program) ?? 'Web tool';
  // After any other option, the next word may be code or that option's value.
  const subject = args.find((word) => !/^-[mu]$/.test(word));
  return (INTERPRETER.test(name) && /^[\w~./][\w./-]*$/.test(subject ?? '') ? nameOf(subject) : undefined) ?? name;
}

export function tensorBoard(logDirectory: string): GuiTool {
  return webTool(`tensorboard --logdir ${pathWord(logDirectory)} --host 127.0.0.1 --port "$PORT"`, 'TensorBoard');
}
