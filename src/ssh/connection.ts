import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Client, ClientCallback, ClientChannel } from 'ssh2';
import { abortable, Lifetime, onAbort, TimeLimit, withAnySignal } from '../base/abort';
import type { CommandResult, Host, RunOptions } from '../base/host';
import { isProblem, messageOf, Problem } from '../base/problem';
import { lastLines } from '../base/text';
import { ChannelStream } from './channelStream';
import { frame, SHELL_COMMAND } from './framing';
import type { Hop } from './hop';

/** Slurm's commands take up to a minute to give up on a stalled controller. */
const COMMAND_TIME_LIMIT_SECONDS = 90;
const ADMINISTRATIVELY_PROHIBITED = 1;

/** One login, which lasts until it is closed or the stream under it is. */
export class Connection implements Host {
  private readonly lifetime = new Lifetime();
  /** Aborts, with a problem, when the connection is over. */
  readonly closed = this.lifetime.signal;

  constructor(
    readonly hop: Hop,
    /** How many logins lead here, this one included. */
    readonly depth: number,
    private readonly client: Client,
    private readonly carrier: Duplex,
  ) {
    const close = (): void => {
      this.close();
    };
    client.on('close', close).on('end', close).on('error', close);
  }

  run(script: string, { signal, inLoginShell }: RunOptions = {}): Promise<CommandResult> {
    const place = this.hop.alias;
    const framed = frame(script, inLoginShell);
    const seconds = COMMAND_TIME_LIMIT_SECONDS;

    return new TimeLimit(seconds, () => new Problem('command-timed-out', { place, seconds })).run(
      signal,
      async (limited) => {
        const channel = await this.openChannel(limited, (opened) => this.client.exec(SHELL_COMMAND, opened)).catch(
          (error: unknown) => {
            throw limited.aborted || isProblem(error)
              ? error
              : new Problem('shell-unusable', { place, words: messageOf(error) });
          },
        );
        const stopListening = onAbort(limited, () => channel.close());
        channel.end(framed.input);
        const [stdout, stderr] = await Promise.all([text(channel), text(channel.stderr)]).finally(stopListening);

        const result = framed.unframe(stdout, stderr);
        if (result) return result;
        this.closed.throwIfAborted();
        throw new Problem('shell-unusable', { place, words: lastLines(stderr || stdout) });
      },
    );
  }

  /** A refusal by the far end rejects with the server's words, for the caller to explain. */
  async dial(hostname: string, port: number, signal: AbortSignal): Promise<Duplex> {
    try {
      return new ChannelStream(
        await this.openChannel(signal, (opened) => this.client.forwardOut('127.0.0.1', 0, hostname, port, opened)),
      );
    } catch (error) {
      if ((error as { reason?: unknown }).reason !== ADMINISTRATIVELY_PROHIBITED) throw error;
      throw new Problem('forwarding-prohibited', { place: this.hop.alias, target: `${hostname}:${port}` });
    }
  }

  close(): void {
    if (this.closed.aborted) return;
    this.lifetime.abort(new Problem('connection-lost', { place: this.hop.alias }));
    this.client.end();
    this.carrier.destroy();
  }

  private openChannel(signal: AbortSignal, open: (opened: ClientCallback) => void): Promise<ClientChannel> {
    return withAnySignal([signal, this.closed], (either) => {
      const opening = new Promise<ClientChannel>((resolve, reject) => {
        open((error, channel) => {
          if (error) reject(error);
          else resolve(channel);
        });
      });
      return abortable(opening, either, (late) => late.resume().close());
    });
  }
}
