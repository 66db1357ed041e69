import { digitsOf } from './currency.js';

/** An exact decimal such as `-1200.50`: digits, at most one dot and an optional minus. */
export type Amount = string;

/** An amount for each currency code. */
export type Totals = Record<string, Amount>;

export function negate(amount: Amount): Amount {
  return amount.startsWith('-') ? amount.slice(1) : `-${amount}`;
}

/** The amount without its sign. */
export function magnitude(amount: Amount): Amount {
  return amount.startsWith('-') ? amount.slice(1) : amount;
}

export function isZero(amount: Amount): boolean {
  return !/[1-9]/.test(amount);
}

/** `scale` is the number of digits after the point. */
export function fromUnits(units: bigint, scale: number): Amount {
  const digits = (units < 0n ? -units : units).toString().padStart(scale + 1, '0');
  const cut = digits.length - scale;
  return (units < 0n ? '-' : '') + digits.slice(0, cut) + (scale ? `.${digits.slice(cut)}` : '');
}

/** An exact running sum of amounts with any number of digits. */
export class Sum {
  private units = 0n;
  private scale = 0;

  add(amount: Amount): this {
    const dot = amount.indexOf('.');
    const scale = dot < 0 ? 0 : amount.length - dot - 1;
    const units = BigInt(dot < 0 ? amount : amount.slice(0, dot) + amount.slice(dot + 1));
    if (scale > this.scale) {
      this.units *= 10n ** BigInt(scale - this.scale);
      this.scale = scale;
    }
    this.units += scale === this.scale ? units : units * 10n ** BigInt(this.scale - scale);
    return this;
  }

  toString(): Amount {
    return fromUnits(this.units, this.scale);
  }
}

export function sum(amounts: Iterable<Amount>): Amount {
  const total = new Sum();
  for (const amount of amounts) total.add(amount);
  return total.toString();
}

export function areEqual(left: Amount, right: Amount): boolean {
  return isZero(sum([left, negate(right)]));
}

/** Writes the currency's own number of digits, or more where fewer would round. */
export function formatAmount(amount: Amount, currency: string): Amount {
  const [whole = '0', fraction = ''] = sum([amount]).split('.');
  const digits = fraction.replace(/0+$/, '').padEnd(digitsOf(currency), '0');
  return digits ? `${whole}.${digits}` : whole;
}

/** A running sum for each currency. */
export class CurrencySums {
  private readonly sums = new Map<string, Sum>();

  add(currency: string, amount: Amount): void {
    const known = this.sums.get(currency);
    if (known) known.add(amount);
    else this.sums.set(currency, new Sum().add(amount));
  }

  totals(): Totals {
    const currencies = [...this.sums.keys()].sort();
    return Object.fromEntries(currencies.map((code) => [code, formatAmount(String(this.sums.get(code)), code)]));
  }
}
