// File patterns that hold the business date, such as `settlement-{date}*.csv`.
import picomatch from 'picomatch';
import { type CalendarDate, daysBetween, latest, withDate } from '../calendar/dates.js';

const DATE_TOKEN = /\{date(?::([^}]+))?\}/g;
/** Two dates that one name spells are the ends of a period, or else the name has no year. */
const LONGEST_PERIOD_DAYS = 300;

export function holdsDate(pattern: string): boolean {
  return pattern.search(DATE_TOKEN) >= 0;
}

/** Other libraries' `YYYY`, `DD` and `mm` mean something else here, and would give a name that no file has. */
export function namesOneDay(pattern: string): boolean {
  const tokens = [...pattern.matchAll(DATE_TOKEN)].map(([, format = 'yMd']) => format.replace(/'.*?'/g, '')).join('');
  return !/[YDm]/.test(tokens) && /M.*d|d.*M|o/.test(tokens);
}

/** A glob for the files of every date. */
export function forAnyDate(pattern: string): string {
  const withWildcards = pattern.replace(DATE_TOKEN, (token) => withDate(token, '2000-01-01').replace(/[^/]+/g, '?*'));
  return withWildcards.replace(/\?\*\*+/g, '?*');
}

/** Tells whether a glob matches a name as an inbox lists it. */
export function matcherOf(pattern: string): (name: string) => boolean {
  const plain = (path: string): string => path.replace(/^(?:\.\/)+/, '');
  const matches = picomatch(plain(pattern), { nocase: true });
  return (name) => matches(plain(name));
}

/** Gives the date, among some, that a name is for. The time for a name does not grow with the dates. */
export function dateFinder(pattern: string, dates: CalendarDate[]): (name: string) => CalendarDate | undefined {
  const datesBySpelling = (token: string): Map<string, CalendarDate[]> => {
    const spellings = new Map<string, CalendarDate[]>();
    for (const date of dates) {
      const spelling = withDate(token, date).toLowerCase();
      spellings.set(spelling, [...(spellings.get(spelling) ?? []), date]);
    }
    return spellings;
  };
  // Of `{date:yyyy}/{date:MMdd}`, the second token tells more.
  const [spellings = new Map<string, CalendarDate[]>()] = (pattern.match(DATE_TOKEN) ?? [])
    .map(datesBySpelling)
    .sort((one, other) => other.size - one.size);
  const lengths = [...new Set([...spellings.keys()].map(({ length }) => length))];
  return (name) => {
    const lower = name.toLowerCase();
    const spelled = lengths.flatMap((length) =>
      Array.from(lower, (_, start) => spellings.get(lower.slice(start, start + length)) ?? []).flat(),
    );
    const matching = spelled.sort().filter((date) => matcherOf(withDate(pattern, date))(name));
    return matching.find((date) => daysBetween(date, latest(matching)) <= LONGEST_PERIOD_DAYS);
  };
}
