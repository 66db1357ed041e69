/** As `Promise.all`, but leaves nothing running when it throws, so that the caller may release what the work uses. */
export async function settleAll<Result>(work: Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
