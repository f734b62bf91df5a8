// What a result's page leads with: whether the change has helped, or how the study scales.
import { describePassedOver, type Comparison } from '../../app/results/comparison';
import { titleOfResult } from '../../app/results/describe';
import { describeVerdict, evidenceFor, repeatsToSettle } from '../../app/results/outcome';
import { counted, joinFacts, sentence } from '../../base/words';
import { formatSeconds } from '../../profile/format';
import { typicalOf } from '../../profile/verdict';
import type { Chart } from '../../profile/view/model';
import { describeStudy } from '../../profile/view/studyTables';
import type { Lead } from './messages';

export function leadFor({ report, baseline, passedOver }: Comparison): Lead | undefined {
  const study = report.study && describeStudy(report.study);
  if (study && !baseline) return { kind: 'study', ...study, actions: [] };
  const whyPassedOver = passedOver ? [describePassedOver(passedOver)] : [];
  if (!baseline) {
    const actions = passedOver?.isReadable ? [{ action: 'compareAnyway', label: 'Compare Anyway' } as const] : [];
    return passedOver && { kind: 'unsure', headline: 'Not compared', evidence: whyPassedOver, actions };
  }

  const { outcome, result } = baseline;
  const repeats = report.result.record && !report.result.position ? repeatsToSettle(outcome) : undefined;
  return {
    kind: outcome.verdict?.kind ?? 'unsure',
    headline: sentence(describeVerdict(outcome)),
    evidence: [
      ...evidenceFor(outcome, `${titleOfResult(result)}${result.isPinned ? ', pinned' : ''}`),
      ...whyPassedOver,
    ],
    actions: [
      ...(repeats === undefined ? [] : [{ action: 'repeatShown', label: `Run It ${repeats} Times` } as const]),
      ...(report.result.commit && result.commit
        ? [{ action: 'showChanges', label: 'What Did I Change?' } as const]
        : []),
    ],
  };
}

export function historyChart({ report, baseline, history = [] }: Comparison): Chart | undefined {
  if (history.length < 2) return undefined;
  const top = Math.max(...history.flatMap(({ times }) => times));
  const roles = new Map([[baseline?.result.path, 'baseline'] as const, [report.result.path, 'shown'] as const]);
  return {
    title: `Wall time of the task's last ${history.length} results`,
    top: formatSeconds(top),
    guide: [],
    dots: history.map((run, index) => {
      const { path, times } = run;
      const role = roles.get(path);
      return {
        x: index / (history.length - 1),
        y: typicalOf(times) / top,
        range: [Math.min(...times) / top, Math.max(...times) / top],
        label: joinFacts([titleOfResult(run), formatSeconds(typicalOf(times)), counted(times.length, 'run'), role]),
        opens: path,
        role,
      };
    }),
  };
}
