import { posix, resolve } from 'node:path';
import { download } from '../../clusters/files/download';
import type { LoginNode } from '../../clusters/loginNode';
import type { Result } from '../../profile/result';
import type { Cluster } from '../clusters/cluster';
import type { FrontEnd } from '../frontEnd';
import { describeTransfer } from '../sync/questions';
import { nameOf } from './describe';

/** Resolves with the path of the copy. One that fails keeps what has come, for the next try; one that is stopped does not. */
export async function downloadResult(
  loginNode: LoginNode,
  { path }: Result,
  folder: string,
  onProgress: (bytes: number, total: number) => void,
  signal: AbortSignal,
): Promise<string> {
  await download(loginNode, path, folder, onProgress, signal, { discardsOnAbort: true });
  return resolve(folder, posix.basename(path));
}

/** Copies a result, or one of its reports, into `folder`. Resolves with the path of the copy. */
export async function downloadInto(
  frontEnd: FrontEnd,
  cluster: Cluster,
  path: string,
  folder: string,
): Promise<string> {
  await frontEnd.withProgress(cluster.name, `listing the files of ${nameOf({ path })}`, (signal, report) => {
    const onProgress = (bytes: number, total: number): void => report(`downloading, ${describeTransfer(bytes, total)}`);
    return download(cluster.loginNode, path, folder, onProgress, signal);
  });
  return resolve(folder, posix.basename(path));
}
