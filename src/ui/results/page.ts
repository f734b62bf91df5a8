import { posix } from 'node:path';
import { describeEnergy } from '../../clusters/describe';
import { compare } from '../../results/compare';
import { formatNanoseconds } from '../../results/gpu';
import { nameOf, type Result } from '../../results/result';
import { costOf, describeImbalance, formatSeconds, formatShare, type Summary } from '../../results/summary';
import { isNsightTool } from '../../workflows/nsight/installations';
import { flawOf, warningsOf } from '../../workflows/results/problems';
import { functionTable, rankTable } from './cpuTables';
import { adviceTable, kernelTable, spanTable } from './gpuTables';
import type { ResultPage, Table } from './messages';

export interface Loaded {
  readonly result: Result;
  readonly summary: Summary;
}

type TimeFormat = (seconds: number) => string;

export function pageFor(place: string, { result, summary }: Loaded, baseline: Loaded | undefined): ResultPage {
  const { record, tool, wallSeconds, joules } = result;
  const isGpu = isNsightTool(tool);
  const format: TimeFormat = isGpu ? (seconds) => formatNanoseconds(seconds * 1e9) : formatSeconds;
  const wallBefore = baseline?.result.wallSeconds;
  const facts = [
    tool,
    new Date(result.madeAt).toLocaleString(),
    wallSeconds && `${formatSeconds(wallSeconds)} wall${wallBefore ? ` (was ${formatSeconds(wallBefore)})` : ''}`,
    summary.seconds &&
      `${format(summary.seconds)} ${isGpu ? 'in kernels' : 'CPU'}${baseline ? ` (was ${format(baseline.summary.seconds)})` : ''}`,
    joules && describeEnergy(joules),
  ];
  const flaw = flawOf(result, summary, place);
  const lacksLines = summary.seconds > 0 && summary.lines.length === 0 && tool !== 'nsys';
  const notes = [
    flaw && `${flaw.message.replace(/\.?$/, '.')} ${flaw.remedy}`,
    ...warningsOf(result, summary),
    lacksLines && `No lines are known. They need ${isGpu ? '-lineinfo, and the set "detailed" or "full"' : '-g'}.`,
    describeImbalance(summary),
  ];
  const tables = [
    ...(baseline ? [changeTable(baseline, summary, format)] : []),
    functionTable('Functions', summary, false),
    kernelTable(summary),
    lineTable(summary),
    adviceTable(summary),
    spanTable('NVTX ranges', 'Range', summary.ranges),
    spanTable('OS calls', 'Call', summary.calls),
    functionTable('Waiting in MPI and OpenMP', summary, true),
    rankTable(summary),
  ];
  return {
    title: record?.command ?? nameOf(result),
    facts: facts.filter(Boolean).join(' · '),
    notes: notes.filter((note) => typeof note === 'string'),
    actions: [
      ...(summary.hasStacks ? [{ action: 'flameGraph', label: 'Flame Graph' } as const] : []),
      ...(tool === 'vtune' ? [{ action: 'openInVtune', label: 'Open in VTune' } as const] : []),
      ...(isGpu ? [{ action: 'openInNsight', label: 'Open in Nsight…' } as const] : []),
      { action: 'compareResults', label: 'Compare With…' },
      { action: 'exportCsv', label: 'Export as CSV…' },
    ],
    tables: tables.filter(({ rows }) => rows.length > 0),
  };
}

function lineTable({ lines }: Summary): Table {
  return {
    title: 'Lines',
    headings: ['Line', 'Cost', 'Share'],
    hasLinks: true,
    rows: lines.map((hot) => [
      hot.share,
      `${posix.basename(hot.file)}:${hot.line}  ${hot.text}`,
      costOf(hot),
      formatShare(hot.share),
    ]),
  };
}

function changeTable(baseline: Loaded, summary: Summary, format: TimeFormat): Table {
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
