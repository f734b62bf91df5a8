import { describeEnergy } from '../../app/jobs/describe';
import { describePlan, nameOf } from '../../app/results/describe';
import type { Shown } from '../../app/results/shownResult';
import { viewerKindOf } from '../../app/results/viewers';
import { joinFacts } from '../../base/words';
import { canBePinned } from '../../profile/baseline';
import { formatCount, formatSeconds } from '../../profile/format';
import { formatGpuSeconds } from '../../profile/gpu';
import { shownRunOf } from '../../profile/result';
import { titleOfTrial } from '../../profile/series';
import { historyChart, leadFor } from './lead';
import type { Button, Header } from './messages';

const PIN: Button = { action: 'pinBaseline', label: 'Pin as Baseline' };
const UNPIN: Button = { action: 'unpinBaseline', label: 'Unpin' };

export function headerFor(shown: Shown): Header {
  const { report, baseline, openedAt } = shown;
  const { result, summary, problem, warnings, isForGpus, linesHint } = report;
  const { name, record, tool, wallSeconds, joules } = result;
  const viewer = viewerKindOf(result);
  const format = isForGpus ? formatGpuSeconds : formatSeconds;
  const { position } = shownRunOf(result);
  const trial = position && titleOfTrial(position, record);
  const subject = record?.command ?? nameOf(result);
  const facts = [
    name !== undefined && subject,
    tool,
    new Date(result.madeAt).toLocaleString(),
    result.trials && describePlan(record),
    wallSeconds && `${formatSeconds(wallSeconds)} wall`,
    trial && (result.trials ? `the profile is of ${trial}` : trial),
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
    lead: leadFor(shown),
    history: historyChart(shown),
    actions: [
      ...(viewer === 'web' ? [{ action: 'openInVtune', label: 'Open in VTune' } as const] : []),
      ...(viewer === 'desktop' ? [{ action: 'openInNsight', label: 'Open in Nsight…' } as const] : []),
      ...(record ? [{ action: 'showOutput', label: 'Output' } as const] : []),
      { action: 'nameResult', label: 'Name…' },
      ...(canBePinned(result) ? [result.isPinned ? UNPIN : PIN] : []),
      { action: 'compareResults', label: 'Compare With…' },
      { action: 'export', label: 'Export…' },
    ],
  };
}
