// Recognises a customer by a name as banks print it: in upper case, without accents, cut short, or with its legal form
// moved, spelled otherwise or left out. It is pure.
import { distance } from 'fastest-levenshtein';
import { transliterated } from './words.js';

/** A name that is cut shorter than this could be anybody's. */
const SHORTEST_CUT_NAME = 10;
const MOST_WORDS_TURNED = 6;
/** A name that fits more customers recognises none. */
const MOST_CUSTOMERS = 5;

/** Only to tell that two spellings are of one company. A form that is not here may still be moved, cut or added. */
const LEGAL_FORMS = new Set(
  `AB AG APS AS BHD BV CO COMPANY CORP CORPORATION EK EURL GBR GMBH INC KFT KG KK LDA LIMITED LLC LLP LTD LTDA NV OHG OOO OY
  PLC PTE PTY SA SARL SAS SDN SE SL SP SPA SRL SRO UG ZOO`.split(/\s+/),
);

/** Banks write ö as OE or as O, so both come to O. Initials, as in S.A., make one word. */
function wordsOfName(name: string): string[] {
  const plain = transliterated(name)
    .replace(/([AOU])E/g, '$1')
    .replaceAll('AA', 'A')
    .replace(/[.']/g, '');
  return plain.match(/[A-Z\d]+/g) ?? [];
}

function withoutForm(words: string[]): string[] {
  const rest = words.filter((word) => !LEGAL_FORMS.has(word));
  return rest.length ? rest : words;
}

/** The name begun at each of its words. */
function turnsOf(words: string[]): string[] {
  const starts = words.length > MOST_WORDS_TURNED ? [0, words.length - 1] : words.keys();
  return Array.from(starts, (start) => [...words.slice(start), ...words.slice(0, start)].join(''));
}

/** A letter is wrong or lost, as where a bank drops those with accents. That is too little to rule anybody else out. */
export function isNearly(printed: string, customer: string): boolean {
  const [one = '', other = ''] = [printed, customer].map((name) => withoutForm(wordsOfName(name)).join(''));
  return other.length >= SHORTEST_CUT_NAME && distance(one, other) <= 1;
}

export class Customers {
  /** Every spelling of every customer, in order, so that those that begin alike stand together. */
  private readonly spellings: string[];
  private readonly owners: string[];

  constructor(names: Iterable<string>) {
    const all: [string, string][] = [];
    for (const name of names) {
      const words = wordsOfName(name);
      for (const spelling of new Set([...turnsOf(words), ...turnsOf(withoutForm(words))]))
        if (spelling) all.push([spelling, name]);
    }
    all.sort(([one], [other]) => (one < other ? -1 : Number(one > other)));
    this.spellings = all.map(([spelling]) => spelling);
    this.owners = all.map(([, name]) => name);
  }

  /** The customers that a printed name may be, by the closest way in which it fits any. */
  named(printed: string): string[] {
    const words = wordsOfName(printed);
    const bare = withoutForm(words);
    const mayBeCut = bare.at(-1) === words.at(-1);
    // An address, or a legal form that is not known, may follow the name or stand before it.
    const shortened = [bare, ...(Number(bare[0]?.length) <= 4 ? [bare.slice(1)] : [])].flatMap((rest) =>
      rest
        .slice(0, MOST_WORDS_TURNED)
        .map((_, count) => rest.slice(0, count + 1))
        .slice(1)
        .reverse(),
    );
    const ways: [string[], 'whole' | 'cut'][] = [
      [words, 'whole'],
      [words, 'cut'],
      [bare, 'whole'],
      [mayBeCut ? bare : [], 'cut'],
      ...shortened.map((part): [string[], 'whole'] => [part, 'whole']),
    ];
    for (const [part, extent] of ways) {
      const found = this.ownersOf(part.join(''), extent);
      if (found.length > 0) return found.length > MOST_CUSTOMERS ? [] : found;
    }
    return [];
  }

  private ownersOf(spelling: string, extent: 'whole' | 'cut'): string[] {
    if (extent === 'cut' && spelling.length < SHORTEST_CUT_NAME) return [];
    let [low, high] = [0, this.spellings.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (String(this.spellings[middle]) < spelling) low = middle + 1;
      else high = middle;
    }
    const fits = (one = ''): boolean => (extent === 'cut' ? one.startsWith(spelling) : one === spelling);
    const found = new Set<string>();
    for (let at = low; at < this.spellings.length && fits(this.spellings[at]) && found.size <= MOST_CUSTOMERS; at += 1)
      found.add(String(this.owners[at]));
    return [...found];
  }
}

/** Whom a line comes from, as far as that is known. */
export interface Payer {
  byName: string[];
  /** The customers that earlier matches have tied its account to. */
  byAccount: string[];
}

/** An account that has paid for several customers, as a parent company's does, may pay for one more. */
export function rulesOut({ byName, byAccount }: Payer, customer: string): boolean {
  return (
    !byName.includes(customer) &&
    !byAccount.includes(customer) &&
    byName.length + byAccount.length > 0 &&
    byAccount.length < 2
  );
}
