// What the compiler gives to a config's callbacks, and what it must catch in them. test/slow/types.test.ts compiles it.
import type { IncomingMessage } from 'node:http';
import { type ChargedLine, defineConfig, type FetchContext, reconcile } from 'daybreak-jobs';
import { workbench } from 'daybreak-jobs/ui';
import { expectTypeOf } from 'vitest';

const files = 'a.csv';
const ours = { files };
const line = { amount: '1.00', currency: 'EUR' };

// `fetch`, in a side's only source and in a list of sources.
reconcile({
  ours: {
    async *fetch(context) {
      expectTypeOf(context).toEqualTypeOf<FetchContext>();
      expectTypeOf(context).toEqualTypeOf<{ date: string; from: Date; to: Date; signal: AbortSignal }>();
      yield line;
    },
  },
  theirs: [
    { name: 'bank', files },
    {
      name: 'cards',
      fetch(context) {
        expectTypeOf(context).toEqualTypeOf<FetchContext>();
        return [line];
      },
    },
  ],
});
// @ts-expect-error The context has no such field.
reconcile({ ours, theirs: { fetch: (context) => [{ ...line, date: context.day }] } });
// @ts-expect-error The date is text.
reconcile({ ours, theirs: { fetch: (_: { date: Date }) => [line] } });
// @ts-expect-error An amount is never a number.
reconcile({ ours, theirs: { fetch: () => [{ ...line, amount: 1 }] } });
// @ts-expect-error A line needs its currency.
reconcile({ ours, theirs: { fetch: () => [{ amount: '1.00' }] } });
// @ts-expect-error A promise of lines is not an iterable.
reconcile({ ours, theirs: { fetch: async () => [line] } });

// `fees`, beside `files` and beside `fetch`.
reconcile({
  ours: {
    files,
    fees(charged) {
      expectTypeOf(charged).toEqualTypeOf<ChargedLine>();
      expectTypeOf(charged.amount).toEqualTypeOf<string>();
      expectTypeOf(charged.kind).toEqualTypeOf<string | undefined>();
      return charged.kind === 'charge' ? '0.25' : undefined;
    },
  },
  theirs: [
    {
      fetch: () => [line],
      fees(charged) {
        expectTypeOf(charged).toEqualTypeOf<ChargedLine>();
        return null;
      },
    },
  ],
});
// @ts-expect-error The line has no such field.
reconcile({ ours, theirs: { files, fees: (charged) => charged.cost } });
// @ts-expect-error The amount is text.
reconcile({ ours, theirs: { files, fees: (_: { amount: number }) => '0.25' } });
// @ts-expect-error A fee is never a number.
reconcile({ ours, theirs: { files, fees: () => 0.25 } });
// @ts-expect-error A fee is not awaited.
reconcile({ ours, theirs: { files, fees: async () => '0.25' } });

// `authenticate`, in the config and in the options of `workbench`.
const config = defineConfig({
  name: 'shop',
  jobs: {},
  ui: {
    authenticate(request, incoming) {
      expectTypeOf(request).toEqualTypeOf<Request>();
      expectTypeOf(incoming).toEqualTypeOf<IncomingMessage | undefined>();
      return { id: 'ada', roles: ['preparer'] };
    },
  },
});
await workbench(config, {
  async authenticate(request, incoming) {
    expectTypeOf(request).toEqualTypeOf<Request>();
    expectTypeOf(incoming).toEqualTypeOf<IncomingMessage | undefined>();
    return incoming ? { id: 'ada', name: 'Ada', roles: ['viewer'] } : null;
  },
});
// @ts-expect-error The first parameter is the Fetch API's request, and not Node's.
await workbench(config, { authenticate: (_: IncomingMessage) => null });
// @ts-expect-error Node's request may be missing.
await workbench(config, { authenticate: (_: Request, _incoming: IncomingMessage) => null });
// @ts-expect-error A person needs an id.
await workbench(config, { authenticate: () => ({ name: 'Ada', roles: [] }) });
// @ts-expect-error There is no such role.
await workbench(config, { authenticate: () => ({ id: 'ada', roles: ['admin'] }) });
// @ts-expect-error It must say who, and not only whether.
defineConfig({ name: 'shop', jobs: {}, ui: { authenticate: () => true } });
