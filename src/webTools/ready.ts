import { X509Certificate } from 'node:crypto';
import { isIP, isIPv6, SocketAddress } from 'node:net';
import { stripVTControlCharacters } from 'node:util';
import type { Endpoint } from '../base/host';

const URL_PATTERN = /\b(https?):\/\/[^\s/?]*:(\d{1,5})([/?][^\s"'<>]*)?/g;
const CERTIFICATE_PATTERN = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/**
 * Reads a run's ready file. It holds the lines in which the tool gave its URL, the tool's certificate
 * if it has one, and a line "listening ADDRESS:PORT node|network" if the socket was looked up.
 */
export function parseReady(text: string): Endpoint | undefined {
  const plain = stripVTControlCharacters(text);
  const [, address, listeningPort, reach] = /^listening (\S+):(\d+) (\w+)$/m.exec(plain) ?? [];
  const urls = [...plain.matchAll(URL_PATTERN)]
    .map(([, scheme, port, rest = '']) => ({ scheme, port, path: toPath(rest) }))
    .filter(({ port }) => listeningPort === undefined || port === listeningPort);
  const url = urls.find(({ path }) => path.includes('?')) ?? urls[0];

  const port = Number(listeningPort ?? url?.port);
  if (!(port > 0 && port < 65536)) return undefined;

  const pins = (plain.match(CERTIFICATE_PATTERN) ?? []).flatMap(fingerprintOf);
  const path = url?.path ?? '/';
  return {
    address: toAddress(address),
    port,
    isSecure: url ? url.scheme === 'https' : pins.length > 0,
    isOnNetwork: reach === 'network',
    pins,
    homePath: path.replace(/\?.*/, ''),
    signInPath: path.includes('?') ? path : undefined,
  };
}

/** In its shortest form, as sshd's PermitOpen compares addresses as text. */
function toAddress(written = ''): string {
  const address = written.replace(/^\[|\]$/g, '');
  return isIP(address)
    ? new SocketAddress({ address, family: isIPv6(address) ? 'ipv6' : 'ipv4' }).address
    : '127.0.0.1';
}

/** Older VTune prints no slash before the query, and a URL in a sentence is followed by punctuation. */
function toPath(rest: string): string {
  return rest.replace(/[.,;)]+$/, '').replace(/^\/?/, '/');
}

function fingerprintOf(pem: string): string[] {
  try {
    return [new X509Certificate(pem).fingerprint256];
  } catch {
    return [];
  }
}
