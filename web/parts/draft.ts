import { useState } from 'react';
import { useApp } from '../app/context.js';

export interface Draft {
  text: string;
  set: (text: string) => void;
  /** For once it has been sent. */
  clear: () => void;
  /** What was last typed for the same purpose and another subject, and never sent. It is offered, and never filled in. */
  unsent?: string;
}

/** Text that outlasts a refusal, a closed dialog, a reload and signing in again, for as long as the tab is open. */
export function useDraft(purpose: string, subject: unknown, suggested = ''): Draft {
  const { name, me } = useApp();
  const [key, own] = [JSON.stringify(['daybreak-drafts', name, me.id, purpose]), JSON.stringify(subject)];
  const kept = (): [subject: string, text: string][] =>
    JSON.parse(sessionStorage.getItem(key) ?? '[]') as [string, string][];
  const [text, setText] = useState(() => new Map(kept()).get(own) ?? suggested);
  function keep(typed: string, sent?: string): void {
    const others = kept().filter(([about, theirs]) => about !== own && theirs !== sent);
    sessionStorage.setItem(key, JSON.stringify(typed ? [...others, [own, typed]] : others));
  }
  return {
    text,
    set: (typed) => {
      keep(typed);
      setText(typed);
    },
    clear: () => keep('', text),
    unsent: kept().findLast(([about]) => about !== own)?.[1],
  };
}
