import currencyCodes from 'currency-codes';

function digitsInUnicodeData(currency: string): number {
  return new Intl.NumberFormat('en', { style: 'currency', currency }).resolvedOptions().maximumFractionDigits ?? 2;
}

const ISO_DIGITS = new Map(currencyCodes.data.map(({ code, digits }) => [code, digits]));

/** Every current ISO 4217 code, and the withdrawn ones that only Unicode's data still lists. */
export const KNOWN_CURRENCIES: ReadonlySet<string> = new Set([
  ...ISO_DIGITS.keys(),
  ...Intl.supportedValuesOf('currency'),
]);

/** Digits after the decimal point. ISO decides: Unicode gives what is usually shown, such as 0 for IDR. */
export function digitsOf(currency: string): number {
  return ISO_DIGITS.get(currency) ?? (KNOWN_CURRENCIES.has(currency) ? digitsInUnicodeData(currency) : 2);
}

/** Any three letters pass, so that a code newer than this release, or one outside ISO such as BTC, still works. */
export const CURRENCY_CODE = /^(?:[A-Z]{3}|USD[A-Z]|EUR[A-Z])$/;
