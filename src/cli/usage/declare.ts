import { type Command, InvalidArgumentError } from 'commander';
import type { Outcome } from '../exit-codes.js';
import type { Invocation } from '../invocation.js';

type Handler<Given extends unknown[]> = (invocation: Invocation, ...given: Given) => Promise<Outcome>;

export const noMigrate = ['--no-migrate', 'do not migrate the daybreak schema first'] as const;
export const failOnBreaks = ['--fail-on-breaks', 'exit 4 if breaks are open'] as const;

export function wholeNumber(least: number, most = 999_999_999): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}`);
  };
}

/** Ways to declare a command. */
export interface Declaring {
  program: Command;
  command: (usage: string, description: string) => Command;
  configured: (usage: string, description: string) => Command;
  listing: (usage: string, description: string) => Command;
  /** A command is loaded only when it runs, so `inspect` and `--help` do not pay for the worker. */
  action: <Given extends unknown[]>(load: () => Promise<Handler<Given>>) => (...given: Given) => Promise<void>;
}

export function declaringOn(program: Command, invocation: Invocation, finish: (outcome: Outcome) => void): Declaring {
  const command: Declaring['command'] = (usage, description) =>
    program.command(usage).description(description).option('--json', 'print one JSON document');
  const configured: Declaring['command'] = (usage, description) =>
    command(usage, description).option('--config <file>', 'instead of daybreak.config.ts');
  return {
    program,
    command,
    configured,
    listing: (usage, description) => configured(usage, description).option('--csv', 'print CSV'),
    action:
      (load) =>
      async (...given) =>
        finish(await (await load())(invocation, ...given)),
  };
}
