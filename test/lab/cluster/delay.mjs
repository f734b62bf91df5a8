#!/opt/lab/node
// delay.mjs PORT MILLISECONDS: relays PORT to this host's sshd, with that round trip. It limits no bandwidth.
import { connect, createServer } from 'node:net';

const [port, roundTripMs] = process.argv.slice(2).map(Number);
const later = (action) => (roundTripMs > 0 ? setTimeout(action, roundTripMs / 2) : action());

function relay(from, to) {
  from.on('data', (data) => later(() => to.write(data)));
  from.on('error', () => undefined).on('close', () => later(() => to.end()));
}

createServer({ noDelay: true }, (client) => {
  const server = connect({ host: '127.0.0.1', port: 22, noDelay: true });
  relay(client, server);
  relay(server, client);
}).listen(port);
