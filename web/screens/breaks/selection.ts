import { useState } from 'react';
import type { Row } from './rows.js';

/** Rows of either side. They stay selected under another filter, which is how the two sides are brought together. */
export interface Selection {
  rows: Row[];
  has: (rows: Row[]) => boolean;
  set: (rows: Row[], isSelected: boolean) => void;
  clear: () => void;
}

export function useSelection(): Selection {
  const [rows, setRows] = useState<Row[]>([]);
  const isAmong = (some: Row[]) => (row: Row) => some.some(({ id }) => id === row.id);
  return {
    rows,
    has: (some) => some.length > 0 && some.every(isAmong(rows)),
    set: (some, isSelected) =>
      setRows((before) => [...before.filter((row) => !isAmong(some)(row)), ...(isSelected ? some : [])]),
    clear: () => setRows([]),
  };
}
