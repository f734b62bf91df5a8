import { isProblem, Problem } from '../../base/problem';
import type { LoginNode } from '../../clusters/loginNode';
import { isUnderWay, type Result } from '../../profile/result';
import { absolutePath, findResult } from './store';

/** The result at exactly `path`. It throws for anything else, and for one that a job may still write to. */
export async function findDeletable(loginNode: LoginNode, path: string, signal: AbortSignal): Promise<Result> {
  const subject = { place: loginNode.name, path, isDeleting: true } as const;
  const result = await findResult(loginNode, path, signal).catch((error: unknown) => {
    throw isProblem(error, 'result-unreadable') ? new Problem(error.code, { ...error.facts, ...subject }) : error;
  });
  if (result.path !== absolutePath(loginNode, path)) {
    const detail = `it is not a result itself, but holds the result ${result.path}`;
    throw new Problem('result-unreadable', { ...subject, detail, fault: 'not-one-result' });
  }

  const whole = (await resultAround(loginNode, result, signal)) ?? result;
  if (!isUnderWay(whole)) return result;
  // While the scheduler is silent, nobody knows whether its job is still there.
  throw (
    loginNode.poller.failure?.problem ??
    new Problem('result-unreadable', { ...subject, detail: `it is still ${whole.state}`, fault: 'under-way' })
  );
}

/** A trial, or one rank's report, looks finished while the collection that it is part of goes on. */
async function resultAround(loginNode: LoginNode, { path }: Result, signal: AbortSignal): Promise<Result | undefined> {
  const root = /^(.*?)\/(?:trial|rank)-\d+(?:\/|$)/.exec(path)?.[1];
  if (root === undefined) return undefined;
  return findResult(loginNode, root, signal).catch((error: unknown) => {
    if (isProblem(error, 'result-unreadable')) return undefined;
    throw error;
  });
}
