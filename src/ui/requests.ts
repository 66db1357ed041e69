// What every route of the API shares: its session, and the checking of what it is sent.
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { SecureHeadersVariables } from 'hono/secure-headers';
import { validator } from 'hono/validator';
import { z } from 'zod';
import { validate } from '../base/validate.js';
import type { Session } from '../runtime/session.js';

export interface Env {
  Bindings: Partial<HttpBindings>;
  /** `session` acts for the person who is signed in. */
  Variables: SecureHeadersVariables & { session: Session };
}

type Target = 'json' | 'query' | 'form';

type Checking<Of extends Target, Schema extends z.ZodType> = MiddlewareHandler<
  Env,
  string,
  { in: Record<Of, z.input<Schema>>; out: Record<Of, z.output<Schema>> }
>;

function checking<Of extends Target, Schema extends z.ZodType>(
  target: Of,
  schema: Schema,
  mostMb: number,
): Checking<Of, Schema> {
  const check = validator(target, (value) =>
    validate(schema, value, 'The request', 'bad-request'),
  ) as MiddlewareHandler;
  const limit = bodyLimit({
    // A form wraps its file in a little more.
    maxSize: (mostMb + 0.1) * 2 ** 20,
    onError: () => {
      throw new HTTPException(413, { message: `That is over ${mostMb} MB, which is the most that this takes` });
    },
  });
  return (context, next) => limit(context, async () => void (await check(context, next)));
}

export const query = <Schema extends z.ZodType>(schema: Schema): Checking<'query', Schema> =>
  checking('query', schema, 1);
export const json = <Schema extends z.ZodType>(schema: Schema): Checking<'json', Schema> => checking('json', schema, 1);
export const form = <Schema extends z.ZodType>(schema: Schema, mostMb: number): Checking<'form', Schema> =>
  checking('form', schema, mostMb);

/** A query has only text. */
export const wholeNumber = z
  .string()
  .regex(/^\d{1,9}$/, 'must be a whole number')
  .transform(Number);

export const sentFile = z.instanceof(File, { error: 'must be a file' });

export async function contentOf(file: File): Promise<{ name: string; content: Uint8Array }> {
  return { name: file.name, content: new Uint8Array(await file.arrayBuffer()) };
}
