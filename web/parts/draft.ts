import { useState } from 'react';
import { useApp } from '../app/context.js';

export interface Draft {
  text: string;
  set: (text: string) => void;
  /** For once it has been sent. */
  clear: () => void;
}

/** Text that outlasts a refusal, a closed dialog, a reload and signing in again, for as long as the tab is open. */
export function useDraft(purpose: string, suggested = ''): Draft {
  const { name, me } = useApp();
  const key = JSON.stringify(['daybreak-draft', name, me.id, purpose]);
  const [text, setText] = useState(() => sessionStorage.getItem(key) || suggested);
  return {
    text,
    set: (typed) => {
      sessionStorage.setItem(key, typed);
      setText(typed);
    },
    clear: () => sessionStorage.removeItem(key),
  };
}
