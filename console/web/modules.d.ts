declare module '*.css';

declare module '@tabler/icons-react/dist/esm/icons/*' {
  const icon: import('react').ComponentType<{
    size?: number;
    stroke?: number;
    'aria-hidden'?: boolean;
  }>;
  export default icon;
}
