import type { ReactNode } from 'react';
import { Button, type ButtonProps } from 'react-aria-components';

/** It keeps the focus while its request is on its way. The library's own `isPending` leaves a nameless image for screen readers. */
export function PendingButton({
  isPending,
  className,
  onPress,
  ...button
}: ButtonProps & { className: string }): ReactNode {
  return (
    <Button
      {...button}
      className={isPending ? `${className} pending` : className}
      onPress={isPending ? undefined : onPress}
    />
  );
}
