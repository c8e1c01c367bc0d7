/** Buttons and dialogs for the changes that admins make. */
import { Button, Group, Modal, Tooltip, type ButtonProps } from '@mantine/core';
import type { MouseEvent, ReactNode } from 'react';
import type { RequestError } from '../api/client.ts';
import { useReadOnlyReason } from '../api/session.ts';
import { Notice } from './blocks.tsx';
import { capitalised } from './format.ts';
import { useSetParameters } from './location.ts';

/** A button that only admins can press. For others it stays focusable, so a tooltip can say why. */
export function AdminButton({
  onClick,
  ...props
}: ButtonProps & { onClick: () => void; 'aria-label'?: string }): ReactNode {
  const reason = useReadOnlyReason();
  if (!reason) return <Button {...props} onClick={onClick} />;
  return (
    <Tooltip label={reason} events={{ hover: true, focus: true, touch: true }}>
      <Button {...props} data-disabled aria-disabled />
    </Tooltip>
  );
}

/** Returns the error's message if the error is about this field or a part of it. */
export function errorAt(error: RequestError | null, field: string): string | undefined {
  if (error?.field?.split('.')[0] !== field) return undefined;
  // The API names the field first, which the field's own label makes needless.
  const lead = `${field}: `;
  return error.message.startsWith(lead)
    ? capitalised(error.message.slice(lead.length))
    : error.message;
}

/** Shows an error that belongs to none of the form's `fields`. */
export function OtherError({
  error,
  fields = [],
}: {
  error: RequestError | null;
  fields?: string[];
}): ReactNode {
  if (!error || fields.some((field) => errorAt(error, field))) return null;
  return <Notice tone="bad" title={error.message} />;
}

/** Returns a function that closes any dialog, by removing the URL parameters that keep it open. */
export function useCloseDialog(): () => void {
  const setParameters = useSetParameters();
  return () => setParameters({ dialog: undefined, setting: undefined, of: undefined });
}

/** A change can be answered between the two clicks of a double click, and would be sent again. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

interface DialogProps {
  title: string;
  action: string;
  change: { error: RequestError | null; isPending: boolean };
  fields?: string[];
  /** Set while there is nothing to submit. */
  disabled?: boolean;
  onSubmit: () => void;
  otherAction?: ReactNode;
  children: ReactNode;
}

export function FormDialog({
  title,
  action,
  change,
  fields,
  disabled = false,
  onSubmit,
  otherAction,
  children,
}: DialogProps): ReactNode {
  const close = useCloseDialog();
  const reason = useReadOnlyReason();
  return (
    <Modal.Root
      opened
      onClose={close}
      closeOnClickOutside={false}
      transitionProps={{ duration: 0 }}
      size={500}
    >
      <Modal.Overlay backgroundOpacity={0.45} />
      <Modal.Content>
        <Modal.Header role="none">
          <Modal.Title fw={600} fz={17} className="wrap">
            {title}
          </Modal.Title>
          <Modal.CloseButton aria-label="Close" />
        </Modal.Header>
        <Modal.Body>
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              onSubmit();
            }}
          >
            {children}
            {reason && <Notice tone="info" title={reason} />}
            <OtherError error={change.error} fields={fields} />
            <Group justify="flex-end" gap={8} onClickCapture={ignoreSecondClick}>
              {otherAction}
              <Button variant="default" onClick={close}>
                Back
              </Button>
              <Button
                type="submit"
                loading={change.isPending}
                disabled={disabled || reason !== undefined}
              >
                {action}
              </Button>
            </Group>
          </form>
        </Modal.Body>
      </Modal.Content>
    </Modal.Root>
  );
}
