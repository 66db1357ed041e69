// The files in which the jobs note each outside effect.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LETTERS } from './daybreak.config.js';
import { MEMBERS } from './workload.js';

export const linesOf = (file) => (existsSync(file) ? readFileSync(file, 'utf8').trim().split(/\r?\n/) : []);
const effectsIn = (folder) => linesOf(join(folder, 'effects')).map((line) => line.split(' by '));

/** The process that is working on the batch. */
export const latestSender = (folder) => Number(effectsIn(folder).at(-1)?.[1]);

/** An effect may be repeated, but only with the same key, and none may be missing. */
export function checkEffects({ folder, hangs }, rounds) {
  const lines = effectsIn(folder).map(([effect]) => effect);
  const distinct = new Set(lines).size;
  const lettersUnsent = hangs * LETTERS - new Set(linesOf(join(folder, 'letters'))).size;
  return {
    effectsWrong: Math.abs(distinct - rounds.bonus * MEMBERS) + Math.abs(lettersUnsent),
    effectsRepeated: lines.length - distinct,
  };
}
