import { statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { isCi, isRoot, npm, root, run } from './system.mjs';

const modifiedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

export const npmStep = () => ({
  isNeeded: modifiedAt('node_modules/.package-lock.json') < modifiedAt('package-lock.json'),
  what: 'The npm packages in package-lock.json, in node_modules',
  // No package needs its install script: ssh2's would build an addon that the bundle leaves out.
  install: () => run(npm('ci', '--ignore-scripts')),
});

async function isAgreed() {
  if (isRoot || isCi) return true;
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question('Go ahead? [y/N] ');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** Says what is missing, asks, and installs it. */
export async function setUp(steps) {
  const needed = steps.filter((step) => step.isNeeded);
  if (needed.length === 0) return;

  console.log(`This will install:\n${needed.map((step) => `  - ${step.what}`).join('\n')}`);
  if (!(await isAgreed())) {
    console.error('Nothing was installed. Answer yes in a terminal, or set CI=true.');
    process.exit(1);
  }
  for (const step of needed) await step.install();
}
