import { connectFromLogin, connectOnward } from '../../ssh/onward';
import { execDial, mayForbidForwarding } from './execDial';
import { job } from './job';
import { siteServer, type Route } from './route';

/** The job is on the very machine that the login led to. */
const direct: Route = {
  name: 'direct',
  isWorthTrying: ({ allocation, machine }) =>
    machine !== undefined && machine === allocation.loginNode.environment.machine,
  open({ allocation }) {
    const login = allocation.loginNode.connection;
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
const ssh: Route = {
  name: 'ssh',
  open: (node, options) => connectOnward(node.allocation.loginNode.connection, siteServer(node), options),
};

/** For nodes that trust only the login node, or a key that is kept there. */
const loginSsh: Route = {
  name: 'login-ssh',
  open(node, { signal }) {
    const { connection, environment } = node.allocation.loginNode;
    return connectFromLogin(connection, siteServer(node), environment.publicPreamble, signal);
  },
};

/** The `ssh` route, carried by a command instead of a forwarded port. */
const exec: Route = {
  name: 'exec',
  caveat: (node) =>
    `The login node does not forward ports. A command run there can relay the connection to ${node} instead.`,
  isWorthTrying: ({ allocation }, failures) =>
    mayForbidForwarding(allocation.loginNode.connection, failures.get('ssh')),
  open(node, options) {
    const { connection } = node.allocation.loginNode;
    const server = siteServer(node);
    return connectOnward(connection, server, options, { dial: execDial(connection, server) });
  },
};

/** In the order in which they are tried. */
export const ROUTES: readonly Route[] = [direct, ssh, loginSsh, exec, job];
