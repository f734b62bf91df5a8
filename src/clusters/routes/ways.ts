import { connectFromLogin, connectOnward } from '../../ssh/onward';
import { execCarrier, mayForbidForwarding } from './execCarrier';
import { job } from './job';
import { siteServer, type Way } from './way';

/** The job is on the very machine that the login led to. */
const direct: Way = {
  name: 'direct',
  isWorthTrying: ({ allocation, machine }) => machine !== undefined && machine === allocation.cluster.loginNode.machine,
  open({ allocation }) {
    const login = allocation.cluster.connection;
    return Promise.resolve({
      closed: login.closed,
      get brokenPlace() {
        return login.brokenPlace;
      },
      run: login.run.bind(login),
      dial: login.dial.bind(login),
      openTerminal: login.openTerminal.bind(login),
      close: () => undefined,
    });
  },
};

/** One more hop with the laptop's credentials, so the login node needs no key of its own. */
const ssh: Way = {
  name: 'ssh',
  open: (node, options) => connectOnward(node.allocation.cluster.connection, siteServer(node), options),
};

/** For nodes that trust only the login node, or a key that is kept there. */
const loginSsh: Way = {
  name: 'login-ssh',
  open(node, { signal }) {
    const { connection, publicPreamble } = node.allocation.cluster.loginNode;
    return connectFromLogin(connection, siteServer(node), publicPreamble, signal);
  },
};

/** The `ssh` route, carried by a command instead of a forwarded port. */
const exec: Way = {
  name: 'exec',
  caveat: (node) =>
    `The login node does not forward ports. A command run there can relay the connection to ${node} instead.`,
  isWorthTrying: ({ allocation }, failures) => mayForbidForwarding(allocation.cluster.connection, failures.get('ssh')),
  open(node, options) {
    const { connection } = node.allocation.cluster;
    const server = siteServer(node);
    return connectOnward(connection, server, options, { carrier: execCarrier(connection, server) });
  },
};

/** In the order in which they are tried. */
export const WAYS: readonly Way[] = [direct, ssh, loginSsh, exec, job];
