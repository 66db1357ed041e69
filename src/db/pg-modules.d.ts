declare module 'pg-types/lib/textParsers.js' {
  /** Calls `register` with each parser that the driver starts with. */
  export function init(register: (type: number, parse: (text: string) => unknown) => void): void;
}

declare module 'pg/lib/utils.js' {
  const utils: {
    /** A query parameter as `pg` sends it. */
    prepareValue: (value: unknown) => string | Buffer | null;
  };
  export default utils;
}
