import * as vscode from 'vscode';
import { inform } from '../inform';
import { pickCluster, type Services, type Target } from './target';

export async function diagnoseConnection(services: Services, target: Target): Promise<void> {
  const cluster = await pickCluster(services, target, 'Cluster to diagnose');
  if (cluster) await services.diagnoses.run(cluster);
}

export async function diagnoseAgain({ diagnoses }: Services): Promise<void> {
  if (diagnoses.latest) await diagnoses.run(diagnoses.latest.cluster);
}

export async function copyDiagnosisReport({ diagnoses }: Services): Promise<void> {
  if (!diagnoses.latest) return;
  await vscode.env.clipboard.writeText(diagnoses.latest.report);
  inform('The report is on the clipboard. Read it before you post it.');
}
