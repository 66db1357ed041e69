import { type EffectContext, PassingError } from 'daybreak-jobs';

/** Stands for your mail, push or search service, at `SERVICE_URL`. */
export async function post(path: string, body: unknown, { idempotencyKey, signal }: EffectContext) {
  const response = await fetch(`${process.env.SERVICE_URL}${path}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'idempotency-key': idempotencyKey },
    body: JSON.stringify(body),
    signal,
  });
  if (response.status === 429 || response.status >= 500) throw new PassingError(`HTTP ${response.status}`);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
}
