import { Problem } from '../../base/problem';
import { commandLine } from '../../base/shell';
import { lastLines, linesOf } from '../../base/text';
import { liveAllocations } from '../../clusters/jobs/snapshot';
import { isBatchSystem } from '../../schedulers';
import { writeTestScript } from '../../supervisor/allocationFiles';
import { allocationsRoot, inLoginBash } from '../../supervisor/layout';
import type { Cluster } from '../clusters/cluster';
import { failed, ok, skipped, warning, type Checklist } from './checklist';
import { parseProbe, probeScript, TOOL_PROBES } from './probes';

/** What the scripts of each feature run on the cluster, beyond the shell's own commands. */
const FEATURES = [
  {
    id: 'jobs',
    feature: 'holding a node',
    programs: ['awk', 'base64', 'bash', 'cut', 'find', 'grep', 'sed', 'stat', 'tail'],
    ifMissing: failed,
  },
  {
    id: 'web-tools',
    feature: 'opening a GUI',
    programs: ['head', 'openssl', 'timeout', 'wc'],
    ifMissing: warning,
  },
  {
    id: 'profiling',
    feature: 'hot lines',
    programs: ['addr2line', 'readelf', 'sha256sum'],
    ifMissing: warning,
  },
  { id: 'terminal', feature: 'a terminal', programs: ['stty', 'tty'], ifMissing: warning },
  {
    id: 'login-ssh',
    feature: 'the route "login-ssh"',
    programs: ['mktemp', 'ssh'],
    ifMissing: warning,
    isForLoginNode: true,
  },
  { id: 'job', feature: 'the route "job"', programs: ['ssh-keygen', 'sshd'], ifMissing: warning },
];

export function checkShell(list: Checklist, cluster: Cluster): Promise<boolean> {
  return list.run({ id: 'shell', title: 'Login shell' }, async () => {
    const startedAt = performance.now();
    const login = await cluster.login.open(list.signal);
    const script = `echo "\${SHELL##*/}"\n${inLoginBash([], 'echo; echo ran')}`;
    const { stdout, stderr } = await login.run(script, { signal: list.signal });
    const [shell = '', ...rest] = linesOf(stdout);
    if (!rest.includes('ran'))
      throw new Problem('shell-unusable', { place: cluster.name, detail: lastLines([...rest, stderr].join('\n')) });
    return ok(`${shell} ran a command in ${Math.round(performance.now() - startedAt)} ms`);
  });
}

export function checkStateDirectory(list: Checklist, cluster: Cluster): Promise<boolean> {
  return list.run({ id: 'home', title: 'State directory' }, async () => {
    const { stateDirectory } = cluster.config;
    const login = await cluster.login.open(list.signal);
    const { status, stderr } = await login.run(writeTestScript(allocationsRoot(stateDirectory)), {
      signal: list.signal,
    });
    if (status !== 0) throw new Problem('state-unwritable', { place: cluster.name, detail: lastLines(stderr, 2) });
    return ok(`${stateDirectory} is writable`);
  });
}

export function checkScheduler(list: Checklist, cluster: Cluster): Promise<boolean> {
  return list.run({ id: 'scheduler', title: 'Scheduler' }, async () => {
    const { scheduler, poller } = await cluster.connect(list.signal);
    const { length } = liveAllocations(await poller.snapshot(list.signal));
    if (!isBatchSystem(scheduler.id)) return ok('none is used');
    return ok(`${scheduler.title} answers, and lists ${length} allocation${length === 1 ? '' : 's'} of yours`);
  });
}

/** These look on the login node, since a look on a compute node would cost node hours. */
export async function checkSoftware(list: Checklist, cluster: Cluster): Promise<void> {
  const place = `the login node of ${cluster.name}`;
  async function afterSetup(script: string): Promise<{ stdout: string; stderr: string }> {
    const { loginSetup, setup } = cluster.config;
    return (await cluster.login.open(list.signal)).run(inLoginBash([...loginSetup, ...setup], script), {
      signal: list.signal,
    });
  }

  for (const probe of TOOL_PROBES) {
    const { id, title, isExpected } = probe;
    await list.run(
      { id: `tool:${id}`, title },
      async () => {
        const found = parseProbe((await afterSetup(probeScript(probe))).stdout);
        if (found) return ok(`${found.version ?? 'an unknown version'}, in ${found.directory}`);
        if (!isExpected) return skipped('not on the login node');
        return warning(new Problem('tool-not-found', { place, tool: title, detail: '' }));
      },
      warning,
    );
  }

  const all = commandLine(FEATURES.flatMap(({ programs }) => programs));
  const search = `PATH=$PATH:/usr/sbin:/sbin; echo; for name in ${all}; do type -P $name >/dev/null && echo "has $name"; done`;
  let searching: Promise<{ stdout: string }> | undefined;
  for (const { id, feature, programs, ifMissing, isForLoginNode = false } of FEATURES) {
    await list.run({ id: `programs:${id}`, title: `Programs for ${feature}` }, async () => {
      const lines = linesOf((await (searching ??= afterSetup(search))).stdout);
      const missing = programs.filter((name) => !lines.includes(`has ${name}`));
      if (missing.length === 0) return ok(programs.join(', '));
      return ifMissing(
        new Problem('program-missing', { place: cluster.name, feature, programs: missing, isForLoginNode }),
      );
    });
  }
}
