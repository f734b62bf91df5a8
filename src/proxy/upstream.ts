import { once } from 'node:events';
import { Agent, ClientRequest, type ClientRequestArgs, type OutgoingHttpHeaders } from 'node:http';
import type { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import { TimeLimit } from '../base/abort';
import type { Endpoint } from '../base/endpoint';
import type { Dial } from '../base/host';
import { isProblem, messageOf, Problem } from '../base/problem';

const CONNECT_SECONDS = 15;

/** The tool's side of the proxy: kept-alive connections over a dial, with the certificate pinned. */
export class Upstream {
  readonly host: string;
  readonly origin: string;
  private readonly lifetime = new AbortController();
  private readonly agent = new DialAgent(() => this.connect(this.lifetime.signal));

  constructor(
    readonly endpoint: Endpoint,
    private readonly dial: Dial,
    readonly place: string,
  ) {
    const { address, port, isSecure } = endpoint;
    this.host = `${address === '::1' ? '[::1]' : address}:${port}`;
    this.origin = `${isSecure ? 'https' : 'http'}://${this.host}`;
  }

  /** Not `http.request`: VS Code patches that to drop the agent, which would bypass the tunnel. */
  request(method: string, path: string, headers: OutgoingHttpHeaders): ClientRequest {
    return new ClientRequest({ agent: this.agent, method, path, headers: { ...headers, host: this.host } });
  }

  /** A stream to the tool. Nothing can be sent on it before the certificate has been compared. */
  connect(signal: AbortSignal): Promise<Duplex> {
    const { place } = this;
    const tooSlow = (): Problem =>
      new Problem('tool-unreachable', { place, words: `no answer in ${CONNECT_SECONDS} s` });
    return new TimeLimit(CONNECT_SECONDS, tooSlow).run(signal, async (limited) => {
      try {
        const stream = await this.dial(limited);
        return this.endpoint.isSecure ? await this.secure(stream, limited) : stream;
      } catch (error) {
        if (isProblem(error) || limited.aborted) throw error;
        throw new Problem('tool-unreachable', { place, words: messageOf(error) });
      }
    });
  }

  close(): void {
    this.lifetime.abort();
    this.agent.destroy();
  }

  private async secure(stream: Duplex, signal: AbortSignal): Promise<Duplex> {
    // The certificate is self-signed, so the pin takes the place of an authority.
    const socket = connectTls({ socket: stream, rejectUnauthorized: false });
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
  constructor(private readonly open: () => Promise<Duplex>) {
    super({ keepAlive: true, maxFreeSockets: 8 });
  }

  override createConnection(
    _options: ClientRequestArgs,
    done?: (error: Error | null, stream: Duplex) => void,
  ): undefined {
    this.open().then(
      (stream) => done?.(null, stream),
      (error: unknown) => done?.(error as Error, undefined as never),
    );
  }

  // The defaults call methods that only a real socket has.
  override keepSocketAlive(): boolean {
    return true;
  }

  override reuseSocket(_socket: Duplex, request: ClientRequest): void {
    request.reusedSocket = true;
  }
}
