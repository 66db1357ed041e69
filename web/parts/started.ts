import { announce } from './toasts.js';

/** `text` is what to say if a run really was started. */
export function announceStart({ joined }: { joined: boolean }, text: string): void {
  announce(
    joined
      ? {
          text: 'Such a run was already under way, so nothing was started. Ask again once it has ended.',
          isFailure: true,
        }
      : { text },
  );
}
