import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './system.mjs';

/** The folders of the packages that esbuild has put in these bundles. */
export function packagesIn(metafiles) {
  const inputs = metafiles.flatMap(({ outputs }) => Object.values(outputs).flatMap((each) => Object.keys(each.inputs)));
  return inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
}

function noticeFor(folder) {
  const read = (file) => readFileSync(join(root, folder, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const file = readdirSync(join(root, folder)).find((each) => /^licen[cs]e/i.test(each));
  if (!file && !license) throw new Error(`${name} is bundled, and names no licence`);
  return `${name} ${version}\n\n${file ? read(file) : `Licensed under ${license}.`}\n`;
}

export function notices(folders) {
  const heading = 'Remote Profiler includes the software below.\n';
  return [heading, ...new Set(folders.map(noticeFor).sort())].join(`\n${'-'.repeat(80)}\n\n`);
}
