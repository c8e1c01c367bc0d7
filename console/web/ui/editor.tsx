import { Textarea, type TextareaProps } from '@mantine/core';
import { useRef, type ReactNode } from 'react';

/** A text area with line numbers, because the playground's errors and results refer to lines. */
export function Editor(props: TextareaProps): ReactNode {
  const gutter = useRef<HTMLDivElement>(null);
  const numbers = String(props.value)
    .split('\n')
    .map((_, index) => index + 1);
  return (
    <Textarea
      className="editor"
      resize="vertical"
      leftSectionWidth={42}
      leftSectionPointerEvents="none"
      leftSection={
        <div ref={gutter} className="gutter" data-numbers={numbers.join('\n')} aria-hidden />
      }
      onScroll={({ currentTarget }) => gutter.current?.scrollTo(0, currentTarget.scrollTop)}
      {...props}
    />
  );
}
