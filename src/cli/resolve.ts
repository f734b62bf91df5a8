import { resolveHost } from '../clusters/hosts';
import type { Context } from './options';

export async function resolve({ cluster, output, signal }: Context, configFile: string | undefined): Promise<void> {
  const chain = await resolveHost(cluster.config.host, signal, configFile);
  const hops = chain.map(({ hostname, port, user, proxyCommand }) => ({ hostname, port, user, proxyCommand }));
  const lines = hops.map(
    ({ hostname, port, user, proxyCommand }) =>
      `${user}@${hostname} port ${port}${proxyCommand ? `, by ${proxyCommand}` : ''}`,
  );
  output.line({ hops }, lines.join('\n'));
}
