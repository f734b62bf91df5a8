import * as vscode from 'vscode';
import { shortRequest } from '../../app/diagnosis/jobChecks';
import { describeRequest } from '../../app/jobs/describe';
import { confirm, inform } from '../kit/notifications';
import { pickCluster, type Target } from '../kit/target';
import type { Uses } from '../services';
import { DiagnosisPanel } from './diagnosisPanel';

type Deps = Uses<'clusters' | 'commands' | 'extensionUri' | 'requests'>;

export function register(deps: Deps): vscode.Disposable {
  const panel = new DiagnosisPanel(deps.extensionUri);
  const diagnoseThisInJob = (): unknown =>
    panel.latest && diagnoseInJob(deps, panel, { cluster: panel.latest.cluster });
  return vscode.Disposable.from(
    panel,
    deps.commands.register({
      async diagnoseConnection(target) {
        const cluster = await pickCluster(deps.clusters, target, 'Cluster to diagnose');
        if (cluster) await panel.run(cluster);
      },
      diagnoseInJob: (target) => diagnoseInJob(deps, panel, target),
      diagnoseThisInJob,
      diagnoseAgain: () => panel.latest && (panel.latest.inJob ? diagnoseThisInJob() : panel.run(panel.latest.cluster)),
      async copyDiagnosisReport() {
        if (!panel.latest) return;
        await vscode.env.clipboard.writeText(panel.latest.report);
        inform('The report is on the clipboard. Read it before you post it.');
      },
    }),
  );
}

async function diagnoseInJob({ clusters, requests }: Deps, panel: DiagnosisPanel, target: Target): Promise<void> {
  const cluster = await pickCluster(clusters, target, 'Cluster to diagnose');
  if (!cluster) return;
  const request = requests.usualFor(cluster);
  const detail =
    'This checks the directories, the routes and each profiler on a compute node, and starts VTune there.\n\n' +
    `It uses an idle job of yours if there is one. Otherwise it reserves a job (${describeRequest(shortRequest(request))}), which your site may bill, and releases it when the checks are done.`;
  if (await confirm(`Diagnose ${cluster.name} in a job?`, detail, 'Diagnose')) await panel.run(cluster, request);
}
