import { TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { MIB } from '../ui/format.ts';

export const bytesPerSecond = (mebibytes: string): number => Math.round(Number(mebibytes) * MIB);

interface ThrottleProps {
  value: string;
  onChange: (value: string) => void;
  error: string | undefined;
  disabled?: boolean;
}

export function ThrottleField({ onChange, ...props }: ThrottleProps): ReactNode {
  return (
    <TextInput
      label="Throttle in MiB/s"
      description="For each broker. Keep it above what producers write to these partitions, or the move never ends."
      type="number"
      min={0.001}
      step="any"
      required
      withAsterisk={false}
      data-autofocus
      styles={{ wrapper: { maxWidth: 160 } }}
      onChange={({ target }) => onChange(target.value)}
      {...props}
    />
  );
}
