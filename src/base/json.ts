/** With each bigint as text, which is exact in every reader. */
export function toJson(document: unknown, indent?: number): string {
  return JSON.stringify(document, (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value), indent);
}
