import { createRequire } from 'node:module';
import { Command } from 'commander';
import { loadEnvFiles } from '../config/env-files.js';
import type { Outcome } from './exit-codes.js';
import type { Invocation } from './invocation.js';
import { declaringOn } from './usage/declare.js';
import { declareJobCommands } from './usage/jobs.js';
import { declareReconciliationCommands } from './usage/reconciliation.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

export function createProgram(invocation: Invocation, finish: (outcome: Outcome) => void): Command {
  const program = new Command('daybreak')
    .description('Reconciles payments and runs time-driven jobs on Temporal and PostgreSQL.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .hook('preAction', (_, command) => loadEnvFiles(command.opts<{ config?: string }>().config))
    .configureOutput({ outputError: () => undefined });

  const declaring = declaringOn(program, invocation, finish);
  program.commandsGroup('Jobs:');
  declareJobCommands(declaring);
  program.commandsGroup('Reconciliation:');
  declareReconciliationCommands(declaring);
  return program;
}
