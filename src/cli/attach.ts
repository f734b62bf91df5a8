import { attach, EXPOSURE, instructionsFor } from '../workflows/nsight/attach';
import type { LaunchSpec } from '../workflows/results/spec';
import { EXIT_FAILED, type Context, type Options } from './options';
import { workOptions } from './work';

/** Typing this command is the user's yes to the open port. */
export async function ncuAttach(context: Context, spec: LaunchSpec, options: Options): Promise<void> {
  const { cluster, output } = context;
  cluster.environment.log.warn(EXPOSURE);
  const status = await attach(cluster, spec, {
    ...workOptions(context, options),
    directories: [],
    onReady(ready) {
      const { localPort: port, rank, node, pid, version } = ready;
      const fromTerminal = `Or run: ncu --mode=attach --hostname 127.0.0.1 --port ${port} --max-connections 2`;
      output.line({ state: 'ready', port, rank, node, pid, version }, `${instructionsFor(ready)}\n${fromTerminal}`);
    },
  });
  if (status === undefined) output.line({ state: 'stopped' }, 'The program has been stopped.');
  else output.line({ state: 'done', status }, `The program has ended with status ${status}.`);
  if (status) process.exitCode = EXIT_FAILED;
}
