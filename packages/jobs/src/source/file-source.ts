import { recordView } from '@kafka-gatekeeper/rules';
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { readValues, sharedParts, type InputFormat } from './input.ts';
import type { FilePlace, Source, SourceRecord } from './source.ts';

export type FileFormat = InputFormat | 'csv' | 'avro';

export interface FileOptions {
  readonly input?: FileFormat;
  readonly key?: string;
  readonly header?: Record<string, string>;
  readonly timestamp?: string;
  readonly limit?: number;
  /** The rules of the records' topic. A CSV cell is read by the type that they declare for it. */
  readonly rules?: readonly GatekeeperRule[];
}

export interface FileRecord extends SourceRecord {
  readonly place: FilePlace;
}

export interface FileSource extends Source<FileRecord> {
  readonly format: FileFormat;
}

export async function openFile(file: string, options: FileOptions = {}): Promise<FileSource> {
  const input = (options.input ?? 'json') as InputFormat;
  const parts = sharedParts({ ...options, input });
  return {
    name: file === '-' ? 'standard input' : file,
    format: input,
    recordsAsJson: input === 'json',
    progress: () => ({ done: 0, total: undefined }),
    async *read() {
      for await (const lines of readValues(file, input))
        yield lines.map(({ number, value }) => ({ place: { line: number }, view: recordView({ ...parts, value }) }));
    },
  };
}
