import { pipeline, type Duplex } from 'node:stream';
import type { Dial } from '../../base/host';
import { quote } from '../../base/shell';
import type { Login } from '../login';
import { startHelper } from './helper';

const CLIENT = `
process.stdin.pipe(socket).pipe(process.stdout);
socket.on('error', () => undefined).on('close', () => process.stdin.destroy());
`;

/**
 * Starts an ssh that travels over a stream of ours, so that the hops before it are not logged in to again.
 * `start` gets the arguments for that, which are none when there is no `dial`.
 */
export async function withRelay(
  dial: Dial | undefined,
  { computer, signal }: Login,
  start: (args: readonly string[]) => Promise<Duplex>,
): Promise<Duplex> {
  if (!dial) return start([]);
  const stream = await dial(signal);
  try {
    const helper = await startHelper(CLIENT, (socket) => pipeline(socket, stream, socket, () => undefined), computer);
    const program = helper.program.replaceAll('%', '%%');
    const ssh = await start(['-o', `ProxyCommand=${computer.platform === 'win32' ? `"${program}"` : quote(program)}`]);
    return ssh.once('close', () => {
      helper.close();
      stream.destroy();
    });
  } catch (error) {
    stream.destroy();
    throw error;
  }
}
