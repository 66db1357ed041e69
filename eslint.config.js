import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** From the top down. A layer may import only from those below it, and not from its neighbours. */
const LAYERS = [
  ['cli'],
  ['local'],
  ['index.ts', 'client.ts', 'worker.ts', 'testing.ts', 'inboxes.ts', 'ui.ts'],
  ['ui'],
  ['service'],
  ['runtime'],
  ['monitor', 'report'],
  ['workflows'],
  ['activities'],
  ['temporal'],
  ['config'],
  ['reconcile', 'batch', 'expire'],
  ['statements', 'engine', 'inbox'],
  ['db'],
  ['money', 'calendar'],
  ['base'],
];
const PURE_MODULES = [
  'money/amount',
  'money/typed-amount',
  'base/wording',
  'reconcile/match/allocate',
  'reconcile/decisions/undoable',
  'report/break-titles',
];
const LOWEST_TO_KNOW_TEMPORAL = LAYERS.findIndex((layer) => layer.includes('temporal'));

function importRules(name, depth) {
  const above = LAYERS.slice(0, depth + 1)
    .flat()
    .filter((other) => other !== name && (depth !== 2 || !other.endsWith('.ts')));
  const paths = above.map((other) => (other.endsWith('.ts') ? other.replace('.ts', '\\.js$') : `${other}/`));
  const patterns = [
    paths.length && {
      regex: `^${name.endsWith('.ts') ? '\\./' : '(\\.\\./)+'}(${paths.join('|')})`,
      message: 'Imports point down the layers.',
    },
    depth > LOWEST_TO_KNOW_TEMPORAL && { regex: '^@temporalio/', message: 'This layer does not know Temporal.' },
    name === 'statements' && { regex: '(^pg$|drizzle|/db/)', message: 'Reading a statement needs no database.' },
    name === 'workflows' && {
      regex: '^(?!\\./|@temporalio/(workflow|common)$)',
      allowTypeImports: true,
      message: 'Workflows import only types.',
    },
  ].filter(Boolean);
  return {
    files: [name.endsWith('.ts') ? `src/${name}` : `src/${name}/**`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
  };
}

export default typescript.config(
  { ignores: ['dist', '**/.daybreak'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts', 'web/**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': [
        'error',
        { allowExpressions: true, allowHigherOrderFunctions: true },
      ],
      '@typescript-eslint/no-non-null-assertion': 'error',
      // An async function without await is how a throw becomes a rejection.
      '@typescript-eslint/require-await': 'off',
    },
  },
  { files: ['assets/**', 'web/**', 'test/support/browser.ts'], languageOptions: { globals: globals.browser } },
  {
    files: ['web/**/*.{ts,tsx}'],
    extends: [reactHooks.configs.flat.recommended],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: `/src/(?!${PURE_MODULES.join('|')})`,
              allowTypeImports: true,
              message: 'The page imports only types and pure code from the server.',
            },
          ],
        },
      ],
    },
  },
  // Drizzle's column builders and Hono's routes have types that nobody could write by hand.
  {
    files: ['src/db/schema/**', 'src/ui/api/index.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': 'off' },
  },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }] } },
  LAYERS.flatMap((layer, depth) => layer.map((name) => importRules(name, depth))),
);
