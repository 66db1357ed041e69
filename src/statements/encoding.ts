import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { z } from 'zod';

/** Any label of the WHATWG Encoding Standard. It becomes the encoding's own name, so `SJIS` and `shift_jis` are one. */
export const encodingLabel = z
  .string()
  .overwrite((label) => normalizeEncoding(label) ?? '')
  // The standard gives the name "replacement" to the encodings that it knows and does not decode.
  .refine(
    (name) => name !== '' && name !== 'replacement',
    'must be a standard label, such as utf-8, windows-1250, shift_jis, euc-kr or gbk',
  );
