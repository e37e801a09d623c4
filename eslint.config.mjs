import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// A folder of lib/ may import its own layer and the layers listed before it.
const layers = [
  ['protocol'],
  ['schema'],
  ['config'],
  ['sealing'],
  ['discovery', 'execution'],
  ['tools', 'routes', 'resources', 'prompts', 'completions', 'elicitation', 'subscriptions'],
  ['server'],
  ['http', 'stdio', 'legacy', 'audit'],
  ['extension'],
  ['redis', 'tasks', 'auth', 'apps', 'otel', 'testing'],
];

const forbid = (files, folders) => ({
  files,
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          { regex: `^(\\.\\.?/)+(${folders.join('|')})/`, message: 'This layer may not import that one.' },
        ],
      },
    ],
  },
});

export default defineConfig(
  { ignores: ['dist', 'build', 'coverage', '**/node_modules'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['lib/**/*.ts', 'sample/**/*.ts'],
    ignores: ['**/*.spec.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['test/**/*.ts', '**/*.spec.ts'],
    extends: [tseslint.configs.recommended],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  ...layers.slice(0, -1).map((folders, index) =>
    forbid(
      folders.map((folder) => `lib/${folder}/**`),
      layers.slice(index + 1).flat(),
    ),
  ),
  // These use only what a third party has: the root entry and extension/.
  forbid(
    ['tasks', 'auth', 'apps', 'otel'].map((folder) => `lib/${folder}/**`),
    layers.slice(0, -2).flat(),
  ),
  forbid(['lib/*.ts'], [...layers.at(-1), 'stdio']),
);
