import { createTheme, type CSSVariablesResolver } from '@mantine/core';

export const theme = createTheme({
  primaryColor: 'indigo',
  primaryShade: 7,
  defaultRadius: 6,
  fontFamily: 'Inter, system-ui, sans-serif',
  fontFamilyMonospace:
    'ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace',
  respectReducedMotion: true,
  colors: {
    dark: [
      '#e4e7ee',
      '#c3c8d4',
      '#a0a7b8',
      '#788094',
      '#363c4b',
      '#2a2f3c',
      '#20242f',
      '#181b24',
      '#11131a',
      '#0c0d12',
    ],
  },
  components: {
    Notification: { defaultProps: { closeButtonProps: { 'aria-label': 'Dismiss' } } },
  },
});

// Mantine's own greys and reds have too little contrast for WCAG AA.
const readable = {
  '--mantine-color-dimmed': 'var(--muted)',
  '--mantine-color-placeholder': 'var(--muted)',
  '--mantine-color-error': 'var(--bad)',
  '--mantine-color-anchor': 'var(--accent)',
  '--mantine-color-text': 'var(--text)',
};

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: readable,
  dark: readable,
});
