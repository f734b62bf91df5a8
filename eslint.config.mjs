import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** Each folder of src, and the folders that it may import. docs/architecture.md explains them. */
const LAYERS = {
  base: [],
  ssh: ['base'],
  supervisor: ['base'],
  schedulers: ['base'],
  tools: ['base'],
  proxy: ['base'],
  results: ['base'],
  clusters: ['schedulers', 'supervisor', 'ssh', 'base'],
  workflows: ['clusters', 'proxy', 'results', 'tools', 'schedulers', 'supervisor', 'ssh', 'base'],
  cli: ['workflows', 'clusters', 'results', 'base'],
  ui: ['workflows', 'clusters', 'results', 'base'],
};

const layerRules = Object.entries(LAYERS).map(([layer, allowed]) => {
  const forbidden = Object.keys(LAYERS).filter((other) => other !== layer && !allowed.includes(other));
  const patterns = [{ regex: `^(\\.\\./)+(${forbidden.join('|')})(/|$)`, message: `${layer} may not import this.` }];
  const paths = layer === 'ui' ? [] : [{ name: 'vscode', message: 'Only ui and extension.ts know VS Code.' }];
  return { files: [`src/${layer}/**/*.ts`], rules: { 'no-restricted-imports': ['error', { patterns, paths }] } };
});

export default defineConfig(
  { ignores: ['dist', '.vscode-test'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: 'error', 'no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  layerRules,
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
