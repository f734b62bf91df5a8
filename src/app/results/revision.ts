// The git commit and the uncommitted diff that a result was built from, and what lies between two of those.
import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { assignments, commandLine, pathWord, quote } from '../../base/shell';
import type { LoginNode } from '../../clusters/loginNode';
import { MOST_DIFF_BYTES, type Result } from '../../profile/result';
import { checkoutOf } from '../sync/repository';
import { readRevisionFile } from './contents';

const GIT_SECONDS = 10;
const MOST_OUTPUT_BYTES = 20e6;

interface Revision {
  readonly commit: string;
  /** Undefined if it was too long to keep. It is in Latin-1, which keeps the bytes of any encoding. */
  readonly diff: string | undefined;
}

type Git = (args: readonly string[], input?: Buffer) => Promise<Buffer>;

/** Runs `work` with a git whose index and new objects are in a scratch directory, so that the checkout stays as it is. */
type Checkout = (work: (git: Git) => Promise<Buffer>) => Promise<Buffer>;

function localGit(folder: string, variables: Readonly<Record<string, string>> = {}): Git {
  return async (args, input) => {
    const limits = { maxBuffer: MOST_OUTPUT_BYTES, timeout: GIT_SECONDS * 1000 };
    const env = { ...process.env, ...variables };
    const running = promisify(execFile)('git', ['-C', folder, '-c', 'core.fsmonitor=', ...args], {
      ...limits,
      env,
      windowsHide: true,
      encoding: 'buffer',
    });
    running.child.stdin?.on('error', () => undefined).end(input);
    return (await running).stdout;
  };
}

const lineOf = (output: Buffer): string => output.toString().trim();

/** A result's file `revision`, for a folder on this computer. Undefined if git does not know it. */
export async function revisionOfFolder(
  folder: string,
  isExcluded: (path: string) => boolean,
): Promise<Buffer | undefined> {
  // A Mac without git would offer to install it.
  if (checkoutOf(folder) === undefined) return undefined;
  const git = localGit(folder);
  const diffIndex = ['--literal-pathspecs', 'diff-index', '--ignore-submodules'];
  async function readDiff(): Promise<Buffer> {
    const names = (await git([...diffIndex, '--name-only', '--relative', '-z', 'HEAD'])).toString().split('\0');
    const paths = names.filter((path) => path !== '' && !isExcluded(path));
    return paths.length === 0 ? Buffer.alloc(0) : git([...diffIndex, '-p', 'HEAD', '--', ...paths]);
  }
  const [commit, diff] = await Promise.all(
    [git(['rev-parse', '--verify', 'HEAD']), readDiff()].map((output) => output.catch(() => undefined)),
  );
  if (!commit) return undefined;
  const isWhole = diff !== undefined && diff.length <= MOST_DIFF_BYTES;
  return Buffer.concat([Buffer.from(`${lineOf(commit)} ${isWhole ? 'whole' : 'cut'}\n`), ...(isWhole ? [diff] : [])]);
}

export function parseRevision(file: Buffer): Revision | undefined {
  const [, commit, state, diff] = /^([\da-f]{40,64}) (whole|cut)\n([^]*)$/.exec(file.toString('latin1')) ?? [];
  return commit === undefined ? undefined : { commit, diff: state === 'whole' ? diff : undefined };
}

export const localCheckout =
  (folder: string): Checkout =>
  async (work) => {
    const objects = resolve(folder, lineOf(await localGit(folder)(['rev-parse', '--git-path', 'objects'])));
    const scratch = await mkdtemp(join(tmpdir(), 'remote-profiler-'));
    try {
      await mkdir(join(scratch, 'info'));
      await writeFile(join(scratch, 'info', 'alternates'), objects);
      return await work(localGit(folder, { GIT_INDEX_FILE: join(scratch, 'index'), GIT_OBJECT_DIRECTORY: scratch }));
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  };

const clusterCheckout =
  (loginNode: LoginNode, cwd: string, signal: AbortSignal): Checkout =>
  async (work) => {
    async function run(script: string): Promise<string> {
      const { status, stdout, stderr } = await loginNode.run(`cd ${pathWord(cwd)} || exit\n${script}`, signal);
      if (status !== 0) throw new Error(stderr);
      return stdout;
    }
    const scratch = await run(
      'cd "$(git rev-parse --git-path objects || echo /dev/null)" && scratch=$(mktemp -d) && mkdir "$scratch/info" && pwd >"$scratch/info/alternates" && printf %s "$scratch"',
    );
    const variables = `set -a\n${assignments({ GIT_INDEX_FILE: `${scratch}/index`, GIT_OBJECT_DIRECTORY: scratch })}`;
    try {
      return await work(async (args, input = Buffer.alloc(0)) =>
        Buffer.from(
          await run(`${variables}printf %s ${quote(input.toString('base64'))} | base64 -d | git ${commandLine(args)}`),
        ),
      );
    } finally {
      await loginNode.run(`rm -rf ${quote(scratch)}`);
    }
  };

/** The diff from the code of one revision to that of another. */
function diffBetween(checkout: Checkout, before: Revision, after: Revision): Promise<Buffer> {
  return checkout(async (git) => {
    async function treeOf({ commit, diff }: Revision): Promise<string> {
      if (diff === undefined) throw new Error('A diff was not kept');
      // A binary file's change was not kept, and cannot be applied.
      const patch = diff
        .split(/^(?=diff --git )/m)
        .filter((part) => !/^Binary files .* differ$/m.test(part))
        .join('');
      await git(['read-tree', commit]);
      if (patch !== '') await git(['apply', '--cached', '--whitespace=nowarn'], Buffer.from(patch, 'latin1'));
      return lineOf(await git(['write-tree']));
    }
    return git(['diff-tree', '-p', '-M', await treeOf(before), await treeOf(after), '--', '.']);
  });
}

function describeRevision(which: string, { commit, diff }: Revision): string {
  const start = `${which} was built from commit ${commit}`;
  if (diff === undefined) return `${start}. Its uncommitted changes were too long to keep.\n`;
  return diff === ''
    ? `${start}, with no uncommitted change.\n`
    : `${start}, with these changes.\n\n${Buffer.from(diff, 'latin1').toString()}`;
}

/** The text of a diff, with a sentence first. Where the checkout or a commit is gone, it has each side's own changes. */
export async function describeChanges(
  checkout: Checkout | undefined,
  before: Revision | undefined,
  after: Revision,
): Promise<string> {
  if (!before) return describeRevision('This result', after);
  const diff = checkout && (await diffBetween(checkout, before, after).catch(() => undefined));
  if (!diff) return [describeRevision('The baseline', before), describeRevision('This result', after)].join('\n');
  const [from, to] = [before, after].map(
    (each) => `${each.commit.slice(0, 10)}${each.diff ? ' with uncommitted changes' : ''}`,
  );
  const span = `the baseline (${from}) and this result (${to})`;
  return diff.length === 0
    ? `No file that git tracks differs between ${span}. Submodules are not compared.\n`
    : `This differs between ${span}.\n\n${diff.toString()}`;
}

/** Undefined if the result has no revision. git is run only in a folder of this computer's that `mayUse` allows. */
export async function readChanges(
  loginNode: LoginNode,
  [baseline, result]: readonly [Result | undefined, Result],
  mayUse: (folder: string) => boolean,
  signal: AbortSignal,
): Promise<string | undefined> {
  const [before, after] = await Promise.all(
    [baseline, result].map(async (each) =>
      each?.commit ? parseRevision(await readRevisionFile(loginNode, each, signal)) : undefined,
    ),
  );
  const { synced, cwd = '~' } = result.record ?? {};
  if (!after) return undefined;
  if (!synced) return describeChanges(clusterCheckout(loginNode, cwd, signal), before, after);
  return describeChanges(mayUse(synced.folder) ? localCheckout(synced.folder) : undefined, before, after);
}
