import { hopsTo } from '../app/clusters/hosts';
import type { Check } from '../app/diagnosis/checklist';
import { Diagnosis } from '../app/diagnosis/diagnosis';
import { describeProblem } from '../base/problem';
import { EXIT_FAILED, requestOf, type Context, type Flags } from './context';
import type { Output } from './output';

export async function doctor({ cluster, output, signal }: Context, flags: Flags): Promise<void> {
  const { report: wantsReport, inJob } = flags;
  const diagnosis = new Diagnosis(cluster, signal, inJob ? requestOf(cluster, flags) : undefined);
  if (!wantsReport) diagnosis.checks.onDidChange((check) => printCheck(check, output));
  await diagnosis.run();

  const { report } = diagnosis;
  if (wantsReport) output.line({ report }, report.trimEnd());
  if (diagnosis.hasFailed) process.exitCode = EXIT_FAILED;
}

function printCheck({ id, title, state, message = '', problem }: Check, output: Output): void {
  if (state === 'running' && message !== '') output.hint(`${' '.repeat(8)}${title}: ${message}`);
  if (state === 'running') return;
  const text = `${title}: ${problem ? describeProblem(problem) : message}`;
  output.line(
    { check: id, ok: !problem, result: state, code: problem?.code, message, remedy: problem?.remedy },
    state.padEnd(8) + text.replaceAll('\n', `\n${' '.repeat(8)}`),
  );
}

export async function resolve({ cluster, output, signal }: Context, configFile: string | undefined): Promise<void> {
  const hops = await hopsTo(cluster, signal, configFile);
  const lines = hops.map(
    ({ hostname, port, user, proxyCommand }) =>
      `${user}@${hostname} port ${port}${proxyCommand ? `, by ${proxyCommand}` : ''}`,
  );
  output.line({ hops }, lines.join('\n'));
}
