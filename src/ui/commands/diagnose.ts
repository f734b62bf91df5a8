import * as vscode from 'vscode';
import { describeRequest } from '../../clusters/request';
import { shortRequest } from '../../workflows/diagnosis/jobChecks';
import { inform } from '../inform';
import { confirm } from '../prompter';
import { pickCluster, type Services, type Target } from './target';

export async function diagnoseConnection(services: Services, target: Target): Promise<void> {
  const cluster = await pickCluster(services, target, 'Cluster to diagnose');
  if (cluster) await services.diagnoses.run(cluster);
}

export async function diagnoseInJob(services: Services, target: Target): Promise<void> {
  const cluster = await pickCluster(services, target, 'Cluster to diagnose');
  if (!cluster) return;
  const request = services.requests.usualFor(cluster);
  const detail =
    'This checks the directories, the routes and each profiler on a compute node, and starts VTune there.\n\n' +
    `It uses an idle job of yours if there is one. Otherwise it reserves a job (${describeRequest(shortRequest(request))}), which your site may bill, and releases it when the checks are done.`;
  if (await confirm(`Diagnose ${cluster.name} in a job?`, detail, 'Diagnose'))
    await services.diagnoses.run(cluster, request);
}

/** For the buttons of the diagnosis that is shown. */
export async function diagnoseThisInJob(services: Services): Promise<void> {
  const { latest } = services.diagnoses;
  if (latest) await diagnoseInJob(services, { cluster: latest.cluster });
}

export async function diagnoseAgain(services: Services): Promise<void> {
  const { latest } = services.diagnoses;
  if (latest) await (latest.inJob ? diagnoseThisInJob(services) : services.diagnoses.run(latest.cluster));
}

export async function copyDiagnosisReport({ diagnoses }: Services): Promise<void> {
  if (!diagnoses.latest) return;
  await vscode.env.clipboard.writeText(diagnoses.latest.report);
  inform('The report is on the clipboard. Read it before you post it.');
}
