import type { Cluster } from '../cluster';
import type { RouteName } from './way';

const keyOf = ({ config }: Cluster, route: RouteName): string => `route-agreed.v1:${config.host}:${route}`;

/** A list in the settings is the whole answer. Without one, an earlier yes counts. */
export async function isAllowed(cluster: Cluster, route: RouteName): Promise<boolean> {
  const { config, environment } = cluster;
  return config.allowedRoutes?.includes(route) ?? (await environment.secrets.get(keyOf(cluster, route))) !== undefined;
}

export async function askToAllow(
  cluster: Cluster,
  route: RouteName,
  caveat: string,
  signal: AbortSignal,
): Promise<boolean> {
  if (cluster.config.allowedRoutes) return false;
  const { prompter, secrets } = cluster.environment;
  const text = `${caveat}\n\nSome sites forbid this, so check your site's rules. A yes is remembered for this cluster.`;
  const isAgreed = await prompter.confirm({ place: cluster.name, text, yes: `Use the "${route}" Route` }, signal);
  if (isAgreed) await secrets.store(keyOf(cluster, route), 'yes');
  return isAgreed;
}
