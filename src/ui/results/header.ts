import { describeEnergy } from '../../app/jobs/describe';
import { nameOf } from '../../app/results/describe';
import type { Shown } from '../../app/results/shownResult';
import { viewerKindOf } from '../../app/results/viewers';
import { joinFacts } from '../../base/words';
import { formatCount, formatSeconds } from '../../profile/format';
import { formatGpuSeconds } from '../../profile/view/gpuTables';
import type { Header } from './messages';

export function headerFor({ report, baseline, openedAt }: Shown): Header {
  const { result, summary, problem, warnings, isForGpus, linesHint } = report;
  const { name, record, tool, wallSeconds, joules } = result;
  const viewer = viewerKindOf(result);
  const format = isForGpus ? formatGpuSeconds : formatSeconds;
  const wallBefore = baseline?.result.wallSeconds;
  const subject = record?.command ?? nameOf(result);
  const facts = [
    name !== undefined && subject,
    tool,
    new Date(result.madeAt).toLocaleString(),
    wallSeconds && `${formatSeconds(wallSeconds)} wall${wallBefore ? ` (was ${formatSeconds(wallBefore)})` : ''}`,
    summary.seconds &&
      `${format(summary.seconds)} ${isForGpus ? 'in kernels' : 'CPU'}${baseline ? ` (was ${format(baseline.summary.seconds)})` : ''}`,
    ...summary.metrics.map(({ total, unit }) => summary.seconds === 0 && formatCount(total, unit)),
    joules && describeEnergy(joules),
  ];

  return {
    id: String(openedAt),
    title: name ?? subject,
    facts: joinFacts(facts),
    warnings: [
      ...(problem ? [`${problem.message.replace(/\.?$/, '.')} ${problem.remedy}`] : []),
      ...warnings,
      ...(linesHint === undefined ? [] : [`No lines are known. They need ${linesHint}.`]),
    ],
    actions: [
      ...(viewer === 'web' ? [{ action: 'openInVtune', label: 'Open in VTune' } as const] : []),
      ...(viewer === 'desktop' ? [{ action: 'openInNsight', label: 'Open in Nsight…' } as const] : []),
      ...(record ? [{ action: 'showOutput', label: 'Output' } as const] : []),
      { action: 'nameResult', label: 'Name…' },
      { action: 'compareResults', label: 'Compare With…' },
      { action: 'export', label: 'Export…' },
    ],
  };
}
