import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { FrameHost, Logger, Stored } from '../base/environment';
import type { Dial, Endpoint } from '../base/host';
import { AddressEntrance } from './addressEntrance';
import { ToolCookies } from './cookies';
import { DOWNLOAD_PATH, Downloads } from './downloads';
import { answerFrame } from './frameHost';
import { COOKIE_ATTRIBUTES, ENTRY_PATH, Guard, OWN_PATH, type Entry, type Viewer } from './guard';
import { listenOnLoopback, type Listener } from './loopback';
import { ProxyMemory } from './memory';
import { refuseUpgrade, sendEntryPage, sendFailure, sendRefusal } from './pages';
import { admitsStrangers, checkHealth, PROBE_AGENT } from './probes';
import { Relay } from './relay';
import { SignIn } from './signIn';
import { Tickets } from './tickets';
import { Upstream } from './upstream';

const RANDOM_PORT_TRIES = 9;

export interface ProxyOptions {
  readonly endpoint: Endpoint;
  readonly dial: Dial;
  /** What problems call the tool, such as "VTune on node01". */
  readonly place: string;
  /** Where this tool's origin and cookies are kept. */
  readonly memory: Stored<string>;
  readonly log: Logger;
  readonly frameHost?: FrameHost | undefined;
  /** Whether a tab may be in a browser that cannot resolve `*.localhost`. */
  readonly hasAddressEntrance?: boolean;
}

/** Serves one remote web GUI on this computer's loopback, to invited viewers only. */
export class GuardedProxy {
  private readonly entries = new Tickets<Entry>();
  private readonly guard: Guard;
  private readonly upstream: Upstream;
  private readonly cookies: ToolCookies;
  private readonly signIn: SignIn;
  private readonly relay: Relay;
  /** Health checks have cookies of their own, so that they cannot disturb the user's login. */
  private readonly probeRelay: Relay;
  private readonly downloads: Downloads;
  private addressEntrance: AddressEntrance | undefined;
  private openRequests = 0;
  private lastRequestAt = -Infinity;

  private constructor(
    private readonly options: ProxyOptions,
    private readonly listener: Listener,
    memory: ProxyMemory,
  ) {
    this.guard = new Guard(`${memory.value.hostname}:${listener.port}`, this.entries);
    this.upstream = new Upstream(options.endpoint, options.dial, options.place);
    this.cookies = new ToolCookies(memory.value.cookies, (cookies) => void memory.update({ cookies }));
    this.signIn = new SignIn(options.endpoint);
    this.relay = new Relay(this.origin, this.upstream, this.cookies, this.signIn);
    this.probeRelay = new Relay(this.origin, this.upstream, new ToolCookies(), new SignIn(options.endpoint));
    this.downloads = new Downloads(this.guard, this.relay);
  }

  static async start(options: ProxyOptions): Promise<GuardedProxy> {
    const memory = await ProxyMemory.load(options.memory, options.log);
    // An upload may take as long as it takes.
    const server = createServer({ requestTimeout: 0 });
    const ports = [memory.value.port, ...Array<number>(RANDOM_PORT_TRIES).fill(0)];
    const listener = await listenOnLoopback(ports, (socket) => server.emit('connection', socket));
    const proxy = new GuardedProxy(options, listener, memory);
    server.on('request', proxy.onRequest).on('upgrade', proxy.onUpgrade);
    // A port that was only taken today, by another window, is worth coming back to.
    if (memory.value.port === 0) await memory.update({ port: listener.port });
    if (options.hasAddressEntrance) await proxy.openAddressEntrance();
    return proxy;
  }

  private async openAddressEntrance(): Promise<void> {
    const { origin: namedOrigin, entries, upstream, cookies, signIn } = this;
    const onUse = this.countUntilClosed.bind(this);
    try {
      this.addressEntrance = await AddressEntrance.start({ namedOrigin, entries, upstream, cookies, signIn, onUse });
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get origin(): string {
    return this.guard.origin;
  }

  get endpoint(): Endpoint {
    return this.options.endpoint;
  }

  /** A short-lived URL that lets one viewer in, once. */
  entryUrl(viewer: Viewer, path?: string): string {
    return viewer === 'tab' && this.addressEntrance
      ? this.addressEntrance.invite(path)
      : this.guard.invite({ viewer, path });
  }

  /** Whether a viewer has a request or socket open, or had one within `milliseconds`. */
  wasUsedWithin(milliseconds: number): boolean {
    return this.openRequests > 0 || performance.now() - this.lastRequestAt < milliseconds;
  }

  checkHealth(signal: AbortSignal): Promise<void> {
    return checkHealth(this.upstream, this.guard, signal);
  }

  admitsStrangers(signal: AbortSignal): Promise<boolean> {
    return admitsStrangers(this.upstream, signal);
  }

  close(): void {
    this.listener.close();
    this.addressEntrance?.close();
    this.upstream.close();
  }

  private readonly onRequest = (request: IncomingMessage, response: ServerResponse): void => {
    this.answer(request, response).catch((error: unknown) => sendFailure(response, error));
  };

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const viewer = this.guard.admit(request);
    if (request.url?.startsWith(ENTRY_PATH)) {
      this.enter(request, response);
    } else if (request.url?.startsWith(DOWNLOAD_PATH)) {
      await this.downloads.answer(request, response);
    } else if (!viewer) {
      sendRefusal(response);
    } else if (request.url?.startsWith(OWN_PATH)) {
      await answerFrame(request, response, this.options.frameHost);
    } else if (request.headers['user-agent'] === PROBE_AGENT) {
      await this.probeRelay.request({ request, response, viewer });
    } else {
      this.countUntilClosed(response);
      await this.relay.request({ request, response, viewer });
    }
  }

  private readonly onUpgrade = (request: IncomingMessage, socket: Duplex, head: Buffer): void => {
    socket.on('error', () => socket.destroy());
    const viewer = this.guard.admit(request);
    if (!viewer) {
      refuseUpgrade(socket);
      return;
    }
    this.countUntilClosed(socket);
    try {
      this.relay.upgrade(request, socket, head, viewer);
    } catch {
      socket.destroy();
    }
  };

  private enter(request: IncomingMessage, response: ServerResponse): void {
    const entry = this.guard.redeem(request);
    if (!entry) {
      sendRefusal(response);
      return;
    }
    const { viewer, path } = entry;
    response.setHeader('set-cookie', [
      `${this.guard.cookieFor(viewer)}; Path=/; HttpOnly; ${COOKIE_ATTRIBUTES[viewer]}`,
      ...this.cookies.missingFrom(request.headers.cookie, viewer),
    ]);
    sendEntryPage(response, this.origin + this.signIn.pathTowards(path));
  }

  private countUntilClosed(use: ServerResponse | Duplex): void {
    this.openRequests += 1;
    use.once('close', () => {
      this.openRequests -= 1;
      this.lastRequestAt = performance.now();
    });
  }
}
