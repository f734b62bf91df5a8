import type { LoginNode } from '../loginNode';
import type { RouteName } from './route';

/** A list in the settings is the whole answer. Without one, an earlier yes counts. */
export async function isAllowed(loginNode: LoginNode, route: RouteName): Promise<boolean> {
  const { config, memory } = loginNode.cluster;
  return config.allowedRoutes?.includes(route) ?? (await memory.routeConsent(route).get()) === true;
}

export async function askToAllow(
  loginNode: LoginNode,
  route: RouteName,
  caveat: string,
  signal: AbortSignal,
): Promise<boolean> {
  if (loginNode.config.allowedRoutes) return false;
  const { environment, memory } = loginNode.cluster;
  const text = `${caveat}\n\nSome sites forbid this, so check your site's rules. A yes is remembered for this cluster.`;
  const isAgreed = await environment.prompter.confirm(
    { place: loginNode.name, text, yes: `Use the "${route}" Route` },
    signal,
  );
  if (isAgreed) await memory.routeConsent(route).set(true);
  return isAgreed;
}
