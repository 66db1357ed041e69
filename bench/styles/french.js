// A style for make-receivables.js: a serial before the year, a check letter, and the legal form moved to the front.
export default {
  first: 812,
  reference: (serial) => `F${String(serial).padStart(5, '0')}/26-${'ABCDEFG'[serial % 7]}`,
  retyped: [
    (reference) => reference.toLowerCase().replace(/\W/g, '.'),
    (reference) => reference.replace(/\W/g, ''),
    (reference) => reference.slice(1, -2),
    (reference, serial) => `n° ${serial}`,
    (reference) => `facture${reference}merci`,
    (reference) => `${reference.slice(0, 4)} ${reference.slice(4)}`,
  ],
  phrases: [
    (named) => `VIR SEPA ${named}`,
    (named) => `règlement ${named}`,
    (named, customer) => `client ${customer} ${named}`,
    (named, customer, date) => `${named} du ${date.split('-').reverse().join('/')}`,
  ],
  nothing: ['Virement', 'solde de compte', 'factures septembre 2026', ''],
  syllables: [
    'bé',
    'lan',
    'çon',
    'mon',
    'vè',
    'roi',
    'cœur',
    'tin',
    'châ',
    'gue',
    'sau',
    'pel',
    'dû',
    'nier',
    'fa',
    'zé',
  ],
  trades: ['et Fils', 'Bâtiment', "d'Électricité", 'Négoce', 'Frères', 'Conseil'],
  forms: ['S.A.R.L.', 'SAS', 'S.A.', 'SCOP'],
  atTheBank: (name) =>
    name
      .replace(/^(.*) (\S+)$/, '$2 $1')
      .normalize('NFD')
      .replace(/[\u0300-\u036f.]/g, '')
      .replace('œ', 'oe')
      .toUpperCase()
      .slice(0, 24),
};
