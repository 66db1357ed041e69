// A style for make-receivables.js: references that are nothing but a number, and Cyrillic names cut at 22 letters.
export default {
  first: 1501,
  reference: (serial) => String(serial).padStart(6, '0'),
  retyped: [
    (reference, serial) => String(serial),
    (reference, serial) => `№${serial}`,
    (reference) => `счёт${reference}`,
    (reference) => `${reference.slice(0, 4)} ${reference.slice(4)}`,
  ],
  phrases: [
    (named) => `Оплата по счёту ${named}`,
    (named) => `${named} без НДС`,
    (named, customer) => `договор ${customer}, ${named}`,
    (named, customer, date) => `${named} от ${date.split('-').reverse().join('.')}`,
  ],
  nothing: ['Оплата', 'за сентябрь 2026', ''],
  syllables: ['вол', 'га', 'тех', 'мир', 'сиб', 'ле', 'ро', 'строй', 'ка', 'юг', 'ни', 'да', 'пром', 'ёл', 'зар', 'жи'],
  trades: ['Трейд', 'Сервис', 'Логистика', 'Групп'],
  forms: ['ООО', 'АО', 'ПАО'],
  atTheBank: (name) =>
    name
      .replace(/^(.*) (\S+)$/, '$2 "$1"')
      .toUpperCase()
      .replaceAll('Ё', 'Е')
      .slice(0, 22),
};
