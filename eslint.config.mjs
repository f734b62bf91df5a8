import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

import { importRules } from './scripts/lib/importRules.mjs';
import { root } from './scripts/lib/system.mjs';

/** Each folder of src, and the folders that it may import. docs/architecture.md explains them. */
const LAYERS = {
  base: [],
  ssh: ['base'],
  supervisor: ['base'],
  schedulers: ['base'],
  webTools: ['base'],
  proxy: ['base'],
  profile: ['base'],
  profilers: ['webTools', 'profile', 'base'],
  clusters: ['schedulers', 'supervisor', 'ssh', 'base'],
  'clusters/config': [],
  'clusters/login': ['clusters/config'],
  'clusters/jobs': ['clusters/login', 'clusters/config'],
  'clusters/inventory': ['clusters/config'],
  'clusters/files': ['clusters/config'],
  'clusters/allocations': ['clusters/files', 'clusters/jobs', 'clusters/login', 'clusters/config'],
  'clusters/routes': ['clusters/allocations', 'clusters/login', 'clusters/config'],
  'clusters/ownJobs': ['clusters/routes', 'clusters/allocations', 'clusters/jobs', 'clusters/config'],
  app: ['clusters', 'profilers', 'profile', 'proxy', 'webTools', 'schedulers', 'supervisor', 'ssh', 'base'],
  mcp: ['app', 'profile', 'base'],
  cli: ['mcp', 'app', 'profile', 'base'],
  ui: ['app', 'profile', 'base'],
  'ui/kit': [],
};

/** The folders whose subfolders are plug-ins, each with the subfolders that its plug-ins share. */
const PLUG_INS = { schedulers: ['pbsFamily'], profilers: ['collection', 'nsight', 'tables'] };

export default defineConfig(
  { ignores: ['dist', '.vscode-test'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: 'error', 'no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
    languageOptions: {
      parserOptions: { project: ['tsconfig.json', 'src/ui/browser/tsconfig.json'], tsconfigRootDir: root },
    },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  { files: ['src/**/*.{ts,tsx}'], plugins: { imports: importRules }, rules: { 'imports/no-circles': 'error' } },
  { files: ['src/*/**/*.{ts,tsx}'], rules: { 'imports/layers': ['error', { layers: LAYERS, plugIns: PLUG_INS }] } },
  {
    files: ['src/*/**/*.{ts,tsx}'],
    ignores: ['src/ui/**'],
    rules: {
      'no-restricted-imports': ['error', { name: 'vscode', message: 'Only ui and extension.ts know VS Code.' }],
    },
  },
  {
    files: ['src/{ui,cli,mcp}/**/*.{ts,tsx}'],
    rules: {
      'no-restricted-properties': [
        'error',
        ...['poller', 'scheduler', 'connection', 'login'].map((property) => ({
          property,
          message: 'A front end asks app/ for this.',
        })),
      ],
    },
  },
  {
    files: ['test/**/*.ts'],
    extends: [typescript.configs.recommended],
    languageOptions: { globals: globals.mocha },
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      'no-restricted-properties': ['error', { property: 'only', message: 'It would hide the other tests.' }],
    },
  },
  { files: ['test/**/pages/*.js'], languageOptions: { globals: globals.browser } },
);
