import { isProblem, Problem } from '../../base/problem';
import { assignments, commandLine } from '../../base/shell';
import { digestOf, lastLines } from '../../base/text';
import { ANNOUNCEMENT } from '../../ssh/announcement';
import { parsePublicKeys, publicKeyLine, temporaryIdentity, type Identity } from '../../ssh/keys/identity';
import type { ConnectOptions } from '../../ssh/login';
import { connectOnward } from '../../ssh/onward';
import type { JobNode } from '../allocations/jobNode';
import { Run } from '../allocations/run';
import { isAllowed } from './consent';
import { execDial, mayForbidForwarding } from './execDial';
import type { NodeConnection, Route } from './route';
import sshdSh from './sshd.sh';
import sshdOnPortSh from './sshdOnPort.sh';

const START_SECONDS = 60;

/** It never leaves this process, and no server trusts it but those that are started here. */
let jobKey: Identity | undefined;

/** An sshd of the user's own inside the job, for nodes that admit nobody. */
export const job: Route = {
  name: 'job',
  caveat: (node) =>
    `${node} cannot be reached through the site's SSH. An sshd can run inside your job instead, as you, and admit only a key that is made for it.`,

  isWorthTrying: ({ isSupervised }) => isSupervised,

  open(node, options) {
    const identity = (jobKey ??= temporaryIdentity("the job's own key"));
    const prepare = assignments({ authorized_key: publicKeyLine(identity.blob) }) + sshdSh;
    const step = node.allocation.scheduler.stepCommand?.(node.allocation.address, node.name, 'tunnel');
    return step ? overStep(node, step, prepare, identity, options) : overPort(node, prepare, identity, options);
  },
};

/** The scheduler carries the bytes, so no port is opened. */
async function overStep(
  { allocation, name }: JobNode,
  step: readonly string[],
  prepare: string,
  identity: Identity,
  options: ConnectOptions,
): Promise<NodeConnection> {
  const { connection, environment } = allocation.loginNode;
  const serve = [
    `dir=$(mktemp -d) || exit; trap 'rm -rf "$dir"' EXIT; trap exit HUP INT TERM`,
    prepare,
    `echo "${ANNOUNCEMENT}$host_key"; "$sshd" -i -e -f "$dir/sshd_config"`,
  ];
  const { stream, announced } = await connection.openStream(
    `${environment.publicPreamble}exec ${commandLine([...step, '/bin/sh', '-c', serve.join('\n')])}`,
    (stderr) => new Problem('route-failed', { place: name, detail: lastLines(stderr, 3) }),
    options.signal,
  );
  try {
    const server = { hostname: name, port: 22, pinnedKeys: parsePublicKeys(announced) };
    return await connectOnward(connection, server, options, { identity, dial: () => Promise.resolve(stream) });
  } catch (error) {
    stream.destroy();
    throw error;
  }
}

async function overPort(
  { allocation, name }: JobNode,
  prepare: string,
  identity: Identity,
  options: ConnectOptions,
): Promise<NodeConnection> {
  const { loginNode } = allocation;
  const script = `dir=$RP_RUN\n${prepare}${sshdOnPortSh}`;
  const run = await Run.request(allocation, { key: `sshd-${digestOf(prepare)}`, setup: [], script, replace: false });
  const ready = await run.awaitReady(START_SECONDS, { tool: 'sshd', place: name }, options.signal);
  if (ready === undefined)
    throw new Problem('route-failed', { place: name, detail: await run.lastLines(options.signal) });

  const { connection } = loginNode;
  const server = { hostname: name, port: parseInt(ready), pinnedKeys: parsePublicKeys(ready) };
  try {
    return await connectOnward(connection, server, options, { identity });
  } catch (error) {
    if (!isProblem(error) || !mayForbidForwarding(connection, error) || !(await isAllowed(loginNode, 'exec')))
      throw error;
    return connectOnward(connection, server, options, { identity, dial: execDial(connection, server) });
  }
}
