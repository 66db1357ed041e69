// Small statements in each bank format, written for these tests.
export const mt940 = (opening, closing, ...entries) => [
  ':20:S',
  ':25:NL00BANK01',
  ':28C:1',
  `:60F:C260302EUR${opening}`,
  ...entries,
  `:62F:C260302EUR${closing}`,
  '-',
];

const signed = (amount) =>
  `<Amt Ccy="EUR">${amount.replace('-', '')}</Amt><CdtDbtInd>${amount.startsWith('-') ? 'DBIT' : 'CRDT'}</CdtDbtInd>`;
export const balance = (code, amount) => `<Bal><Tp><CdOrPrtry><Cd>${code}</Cd></CdOrPrtry></Tp>${signed(amount)}</Bal>`;

export const detail = (reference, amount) =>
  `<TxDtls><Refs><EndToEndId>${reference}</EndToEndId></Refs>${amount ? signed(amount) : ''}</TxDtls>`;

export const entry = (id, amount, details = '', status = 'BOOK') =>
  `<Ntry>${signed(amount)}<Sts><Cd>${status}</Cd></Sts><BookgDt><DtTm>2026-03-02T23:30:00-05:00</DtTm></BookgDt><AcctSvcrRef>${id}</AcctSvcrRef><NtryDtls>${details}</NtryDtls></Ntry>`;

export const statement = ({ id = 'S1', account = 'FR01', opening, closing }, ...entries) =>
  `<Stmt><Id>${id}</Id><Acct><Id><IBAN>${account}</IBAN></Id></Acct>${balance('OPBD', opening)}${balance('CLBD', closing)}${entries.join('')}</Stmt>`;

export const camt = (...statements) =>
  `<?xml version="1.0"?>\n<Document><BkToCstmrStmt>${statements.join('')}</BkToCstmrStmt></Document>\n`;

const ofAccount = (name, id, parts) =>
  `<${name}><Id>${id}</Id><Acct><Id><IBAN>FR01</IBAN></Id></Acct>${parts.join('')}</${name}>`;

/** Each report is a list of balances and entries. */
export const camt052 = (...reports) =>
  `<Document><BkToCstmrAcctRpt>${reports.map((parts, at) => ofAccount('Rpt', `R${at}`, parts)).join('')}</BkToCstmrAcctRpt></Document>`;

export const camt054 = (...entries) =>
  `<Document><BkToCstmrDbtCdtNtfctn>${ofAccount('Ntfctn', 'N1', entries)}</BkToCstmrDbtCdtNtfctn></Document>`;

export const bai2 = (total = 3300) => [
  '01,BANK,SHOP,260303,0100,1,,,2/',
  '02,SHOP,BANK,1,260302,,JPY,2/',
  '03,77,,010,1000,,,015,1100,,/',
  '16,142,650,D,2,0,300,1,350,B1,INV-1,Paid, with',
  '88,thanks/ 16,698,550,V,260303,,B2,,/',
  `49,${total},5/`,
  `98,${total},1,7/`,
  `99,${total},1,9/`,
];

export const ofx = (...transactions) =>
  `OFXHEADER:100\n\n<OFX><STMTRS><CURDEF>BRL<BANKACCTFROM><ACCTID>9</BANKACCTFROM><BANKTRANLIST>\n${transactions.map((one) => `<STMTTRN>${one}</STMTTRN>\n`).join('')}</BANKTRANLIST></STMTRS></OFX>\n`;

const compact = (date) => date.slice(2).replaceAll('-', '');

/** An MT940 from the day after `since` to `to`. Each entry is `[date, whole euros, reference]`. */
export function datedMt940({ account = 'NL01', number = 1, since, to, opening }, ...entries) {
  const closing = entries.reduce((balance, [, amount]) => balance + amount, opening);
  const lines = entries.map(
    ([date, amount, reference]) => `:61:${compact(date)}${compact(date).slice(2)}C${amount},NTRF${reference}`,
  );
  return [
    ':20:S',
    `:25:${account}`,
    `:28C:${number}`,
    `:60F:C${compact(since)}EUR${opening},`,
    ...lines,
    `:62F:C${compact(to)}EUR${closing},`,
    '-',
  ];
}
