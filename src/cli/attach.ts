import { attach, exposureOf } from '../app/profiling/attach';
import type { Task } from '../app/profiling/task';
import { EXIT_FAILED, type Context, type Flags } from './context';
import { withSync } from './sync';
import { workOptions } from './work';

/** Typing this command is the user's yes to the open port. */
export async function attachTo(context: Context, task: Task, flags: Flags): Promise<void> {
  const { cluster, output } = context;
  cluster.log.warn(exposureOf(task).text);
  const status = await attach(cluster, await withSync(context, task, flags), {
    ...workOptions(context, flags),
    directories: [],
    onReady(ready, { instructions, command }) {
      const { localPort: port, rank, node, pid, version } = ready;
      output.line({ state: 'ready', port, rank, node, pid, version }, `${instructions}\nOr run: ${command}`);
    },
  });
  if (status === undefined) output.line({ state: 'stopped' }, 'The program has been stopped.');
  else output.line({ state: 'done', status }, `The program has ended with status ${status}.`);
  if (status) process.exitCode = EXIT_FAILED;
}
