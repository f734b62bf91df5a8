// ESLint rules for who may import whom. Both count imports of types, which the usual plug-ins pass over.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ts from 'typescript';
import { root } from './system.mjs';

const isFile = (path) => existsSync(path) && statSync(path).isFile();
const inSource = (file) => relative(join(root, 'src'), file).split(sep).join('/');

/** Undefined for a package. */
function resolve(file, specifier) {
  if (!specifier.startsWith('.')) return undefined;
  return ['.ts', '.tsx', `${sep}index.ts`, ''].map((ending) => join(dirname(file), specifier) + ending).find(isFile);
}

/** Calls `check` with the file that each import or re-export names, and reports what it returns. */
function eachImport(context, check) {
  function visit(node) {
    const target = node.source && resolve(context.filename, String(node.source.value));
    const message = target && check(target, node);
    if (message) context.report({ node, message });
  }
  return { 'ImportDeclaration, ExportNamedDeclaration, ExportAllDeclaration, ImportExpression, TSImportType': visit };
}

/** Whether what it names is exported as it is, here or further down. */
function isPassedOn({ sourceCode }, node) {
  const uses =
    node.type === 'ImportDeclaration'
      ? sourceCode.getDeclaredVariables(node).flatMap(({ references }) => references)
      : [];
  return node.type.startsWith('Export') || uses.some(({ identifier }) => identifier.parent.type === 'ExportSpecifier');
}

/**
 * Its option has `layers`, each folder with those that it may import, and `plugIns`, each folder of plug-ins with its
 * subfolders that are shared and are none.
 */
const layers = {
  meta: { schema: false },
  create(context) {
    const [{ layers: allowed, plugIns }] = context.options;
    const from = inSource(context.filename);
    const folderIn = (path, folders) => folders.filter((folder) => path.startsWith(`${folder}/`));
    return eachImport(context, (target, node) => {
      const to = inSource(target);
      const [layer, subfolder, ...rest] = to.split('/');
      if (layer === '..') return undefined;
      if (isPassedOn(context, node) && !from.startsWith(`${layer}/`))
        return 'A re-export would carry this past the layers.';

      const barred = folderIn(from, Object.keys(allowed)).find((folder) => {
        const [top] = folder.split('/');
        const isItsConcern = folder === top || (layer === top && rest.length > 0);
        return isItsConcern && folderIn(to, [folder, ...allowed[folder]]).length === 0;
      });
      if (barred) return `${barred}/ may not import ${to}.`;

      const isPlugIn = rest.length > 0 && plugIns[layer] && !plugIns[layer].includes(subfolder);
      const mayKnowIt = from.startsWith(`${layer}/${subfolder}/`) || from === `${layer}/list.ts`;
      return isPlugIn && !mayKnowIt ? `Only ${layer}/list.ts knows of ${subfolder}.` : undefined;
    });
  },
};

const known = new Map();

function importsOf(file) {
  const { mtimeMs } = statSync(file);
  if (known.get(file)?.mtimeMs !== mtimeMs) {
    const { importedFiles } = ts.preProcessFile(/\.tsx?$/.test(file) ? readFileSync(file, 'utf8') : '');
    known.set(file, { mtimeMs, files: importedFiles.flatMap(({ fileName }) => resolve(file, fileName) ?? []) });
  }
  return known.get(file).files;
}

/** The shortest chain of imports from one file to another. */
function chain(from, to, importsIn) {
  const chains = new Map([[from, [from]]]);
  for (const [file, files] of chains) {
    if (file === to) return files;
    for (const next of importsIn(file)) if (!chains.has(next)) chains.set(next, [...files, next]);
  }
  return undefined;
}

const noCircles = {
  create(context) {
    // Each search visits many of the same files, which are looked at only once for the file being linted.
    const seen = new Map();
    const importsIn = (file) => seen.get(file) ?? seen.set(file, importsOf(file)).get(file);
    return eachImport(context, (target) => {
      const files = chain(target, context.filename, importsIn);
      return files && `This import leads back here: ${files.map(inSource).join(' → ')}`;
    });
  },
};

export const importRules = { rules: { layers, 'no-circles': noCircles } };
