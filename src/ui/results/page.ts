import { describeEnergy } from '../../app/jobs/describe';
import { nameOf } from '../../app/results/describe';
import type { Comparison, Report } from '../../app/results/report';
import { viewerKindOf } from '../../app/results/viewers';
import { joinFacts } from '../../base/words';
import { compare } from '../../profile/compare';
import { describeActivities, formatCount, formatSeconds } from '../../profile/format';
import { formatNanoseconds } from '../../profile/gpu';
import type { Summary } from '../../profile/summary';
import { functionTable, lineTable, mpiTable, rankTable, regionTable } from './cpuTables';
import { adviceTable, kernelTable, spanTable } from './gpuTables';
import type { ResultPage, Table } from './messages';

type TimeFormat = (seconds: number) => string;

export function pageFor({ report, baseline }: Comparison): ResultPage {
  const { result, summary, problem, warnings, isForGpus, linesHint } = report;
  const { record, tool, wallSeconds, joules } = result;
  const viewer = viewerKindOf(result);
  const format: TimeFormat = isForGpus ? (seconds) => formatNanoseconds(seconds * 1e9) : formatSeconds;
  const wallBefore = baseline?.result.wallSeconds;
  const facts = [
    tool,
    new Date(result.madeAt).toLocaleString(),
    wallSeconds && `${formatSeconds(wallSeconds)} wall${wallBefore ? ` (was ${formatSeconds(wallBefore)})` : ''}`,
    summary.seconds &&
      `${format(summary.seconds)} ${isForGpus ? 'in kernels' : 'CPU'}${baseline ? ` (was ${format(baseline.summary.seconds)})` : ''}`,
    ...summary.metrics.map(({ total, unit }) => summary.seconds === 0 && formatCount(total, unit)),
    joules && describeEnergy(joules),
  ];

  const notes = [
    problem && `${problem.message.replace(/\.?$/, '.')} ${problem.remedy}`,
    ...warnings,
    linesHint && `No lines are known. They need ${linesHint}.`,
    summary.time && summary.seconds > 0 && `Wall time: ${describeActivities(summary.time)}`,
    ...summary.findings.map(({ text }) => text),
    ...summary.notes,
  ];
  const tables = [
    ...(baseline && (summary.seconds > 0 || isForGpus) ? [changeTable(baseline, summary, format)] : []),
    functionTable('Functions', summary, false),
    kernelTable(summary),
    lineTable(summary),
    adviceTable(summary),
    spanTable('NVTX ranges', 'Range', summary.ranges),
    spanTable('OS calls', 'Call', summary.calls),
    mpiTable(summary),
    regionTable(summary),
    functionTable('Waiting in MPI and OpenMP', summary, true),
    rankTable(summary),
  ];
  return {
    title: record?.command ?? nameOf(result),
    facts: joinFacts(facts),
    notes: notes.filter((note) => typeof note === 'string'),
    actions: [
      ...(summary.hasStacks ? [{ action: 'flameGraph', label: 'Flame Graph' } as const] : []),
      ...(viewer === 'web' ? [{ action: 'openInVtune', label: 'Open in VTune' } as const] : []),
      ...(viewer === 'desktop' ? [{ action: 'openInNsight', label: 'Open in Nsight…' } as const] : []),
      { action: 'compareResults', label: 'Compare With…' },
      { action: 'exportCsv', label: 'Export as CSV…' },
    ],
    tables: tables.filter(({ rows }) => rows.length > 0),
  };
}

function changeTable(baseline: Report, summary: Summary, format: TimeFormat): Table {
  const changes = compare(baseline.summary, summary);
  const longest = changes.reduce((most, { before, after }) => Math.max(most, before, after), 1e-9);
  return {
    title: `Change since ${new Date(baseline.result.madeAt).toLocaleString()}`,
    headings: ['Name', 'Before', 'Now', 'Change'],
    rows: changes.map(({ name, before, after }) => [
      Math.abs(after - before) / longest,
      name,
      ...[before, after].map(format),
      (after > before ? '+' : '') + format(after - before),
    ]),
  };
}
