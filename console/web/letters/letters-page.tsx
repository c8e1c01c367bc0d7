import type { ReactNode } from 'react';

export function LettersPage(): ReactNode {
  return null;
}
