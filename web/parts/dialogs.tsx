import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button, Dialog, Form, Heading, Modal, ModalOverlay } from 'react-aria-components';
import { useChange } from '../api/queries.js';
import { useDraft } from './draft.js';
import { ReasonField } from './fields.js';
import { PendingButton } from './PendingButton.js';
import { Failed } from './states.js';

interface PopupProps {
  title: string;
  onClose: () => void;
  isWide?: boolean;
  children?: ReactNode;
}

export function Popup({ title, onClose, isWide, children }: PopupProps): ReactNode {
  return (
    <ModalOverlay className="overlay" isOpen onOpenChange={onClose}>
      <Modal className={isWide ? 'modal wide' : 'modal'}>
        <Dialog className="stack">
          <div className="spread">
            <Heading slot="title">{title}</Heading>
            <Button className="button icon" aria-label="Dismiss" slot="close">
              <X aria-hidden />
            </Button>
          </div>
          {children}
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}

interface FormProps extends PopupProps {
  /** The label of the button that sends it. */
  verb: string;
  sending: { mutate: () => void; isPending: boolean; error: Error | null };
  isReady?: boolean;
}

/** It stays open, with all that was typed, until the server has agreed. What has been sent cannot be called back. */
export function FormDialog({ verb, sending, isReady = true, children, ...popup }: FormProps): ReactNode {
  const onClose = (): void => (sending.isPending ? undefined : popup.onClose());
  return (
    <Popup {...popup} onClose={onClose}>
      <Form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (isReady && !sending.isPending) sending.mutate();
        }}
      >
        {children}
        <Failed error={sending.error} />
        <div className="row end">
          <Button className="button" isDisabled={sending.isPending} onPress={onClose}>
            Cancel
          </Button>
          <PendingButton className="button primary" type="submit" isPending={sending.isPending} isDisabled={!isReady}>
            {verb}
          </PendingButton>
        </div>
      </Form>
    </Popup>
  );
}

interface ReasonProps extends PopupProps {
  verb: string;
  /** Keeps its draft apart from those for other kinds of decision. */
  purpose: string;
  /** What it is about, such as its rows. */
  subject: unknown;
  label?: string;
  suggested?: string;
  isOptional?: boolean;
  isReady?: boolean;
  send: (reason: string) => Promise<unknown>;
}

/** For anything that goes on the record with a reason. */
export function ReasonDialog({
  purpose,
  subject,
  label,
  suggested,
  isOptional,
  send,
  children,
  ...dialog
}: ReasonProps): ReactNode {
  const draft = useDraft(purpose, subject, suggested);
  const sending = useChange(
    () => send(draft.text),
    () => {
      draft.clear();
      dialog.onClose();
    },
  );
  return (
    <FormDialog {...dialog} sending={sending}>
      {children}
      <ReasonField label={label} draft={draft} isRequired={!isOptional} />
    </FormDialog>
  );
}
