import { digestOf } from '../base/digest';
import { assignments } from '../base/shell';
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

/** The name of the last program in `command`. The rest is left out of titles, as it may hold a secret. */
function programOf(command: string): string {
  const words = command.split(/&&|;/).at(-1)?.trim().split(/\s+/) ?? [];
  const program = words.find((word) => !word.includes('=') && word !== 'exec' && word !== 'env');
  return /[\w.+-]+$/.exec(program ?? '')?.[0] ?? 'Web tool';
}
