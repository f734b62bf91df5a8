import { once } from 'node:events';
import { Agent, ClientRequest, type ClientRequestArgs, type OutgoingHttpHeaders } from 'node:http';
import { isIPv6, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import { Lifetime, TimeLimit } from '../base/abort';
import type { Dial, Endpoint } from '../base/host';
import { isProblem, messageOf, Problem } from '../base/problem';
import { ReplyLimits } from './replyLimits';
import { tlsStream } from './tlsStream';

const CONNECT_SECONDS = 15;

/** A kept connection saves round trips, but the tool may have closed it a moment ago. */
export type ConnectionChoice = 'kept' | 'new';

/** The tool's side of the proxy: kept-alive connections over a dial, with the certificate pinned. */
export class Upstream {
  readonly host: string;
  readonly origin: string;
  /** Why the latest try to connect failed, if it did. */
  failure: Error | undefined;
  readonly replyLimits = new ReplyLimits();
  private readonly lifetime = new Lifetime();
  private readonly agents: Readonly<Record<ConnectionChoice, Agent>> = {
    kept: new DialAgent(() => this.open(), true),
    new: new DialAgent(() => this.open(), false),
  };

  constructor(
    readonly endpoint: Endpoint,
    private readonly dial: Dial,
    readonly place: string,
  ) {
    const { address, port, isSecure } = endpoint;
    this.host = `${isIPv6(address) ? `[${address}]` : address}:${port}`;
    this.origin = `${isSecure ? 'https' : 'http'}://${this.host}`;
  }

  /** Not `http.request`: VS Code patches that to drop the agent, which would bypass the tunnel. */
  request(method: string, path: string, headers: OutgoingHttpHeaders, connection: ConnectionChoice): ClientRequest {
    return new ClientRequest({
      agent: this.agents[connection],
      method,
      path,
      headers: { ...headers, host: this.host },
    });
  }

  close(): void {
    this.lifetime.abort();
    for (const agent of Object.values(this.agents)) agent.destroy();
  }

  private async open(): Promise<Duplex> {
    try {
      const stream = await this.connect(this.lifetime.signal);
      this.failure = undefined;
      return stream;
    } catch (error) {
      throw (this.failure = error as Error);
    }
  }

  /** A stream to the tool. Nothing can be sent on it before the certificate has been compared. */
  private connect(signal: AbortSignal): Promise<Duplex> {
    const { place } = this;
    const tooSlow = (): Problem =>
      new Problem('tool-unreachable', { place, detail: `no answer in ${CONNECT_SECONDS} s` });
    return this.replyLimits.run(new TimeLimit(CONNECT_SECONDS, tooSlow), signal, async (limited) => {
      try {
        const stream = await this.dial(limited);
        return this.endpoint.isSecure ? await this.secure(stream, limited) : stream;
      } catch (error) {
        if (isProblem(error) || limited.aborted) throw error;
        throw new Problem('tool-unreachable', { place, detail: messageOf(error) });
      }
    });
  }

  private async secure(stream: Duplex, signal: AbortSignal): Promise<Duplex> {
    // The certificate is self-signed, so the pin takes the place of an authority. With no `ca`, Node.js would first
    // parse all of its root certificates.
    const socket = connectTls({ socket: tlsStream(stream), rejectUnauthorized: false, ca: [] });
    // Inherited from the stream under it, this would keep a connection that the tool has closed in the pool.
    socket.allowHalfOpen = false;
    socket.once('close', () => stream.destroy()).on('error', () => socket.destroy());
    try {
      await once(socket, 'secureConnect', { signal });
      if (this.endpoint.pins.includes(socket.getPeerCertificate().fingerprint256)) return socket;
      throw new Problem('tls-mismatch', { place: this.place });
    } catch (error) {
      socket.destroy();
      throw error;
    }
  }
}

class DialAgent extends Agent {
  constructor(
    private readonly open: () => Promise<Duplex>,
    keepAlive: boolean,
  ) {
    super({ keepAlive, maxFreeSockets: 8 });
  }

  override createConnection(
    _options: ClientRequestArgs,
    done?: (error: Error | null, stream: Duplex) => void,
  ): undefined {
    this.open().then(
      (stream) => done?.(null, asSocket(stream)),
      (error: unknown) => done?.(error as Error, undefined as never),
    );
  }
}

/** To keep a stream for later, an agent calls methods that only a real socket has. */
function asSocket(stream: Duplex): Duplex {
  const nothing = (): Duplex => stream;
  return stream instanceof Socket
    ? stream
    : Object.assign(stream, { ref: nothing, unref: nothing, setKeepAlive: nothing, setTimeout: nothing });
}
