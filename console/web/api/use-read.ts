/** Runs a route that reads records. It never polls, because every read is logged. */
import { useCallback, useEffect, useRef, useState } from 'react';
import type { ReadLine, ReadProgress } from '../../server/records/read-stream.ts';
import { openStream, RequestError } from './client.ts';
import type { RecordReads } from './route-types.ts';

export interface ReadState<Result> {
  status: 'idle' | 'running' | 'done' | 'failed' | 'cancelled';
  progress?: ReadProgress;
  result?: Result;
  error: RequestError | null;
}

export interface Read<Body, Result> extends ReadState<Result> {
  /** Cancels any earlier run. Resolves to undefined if this one fails or is cancelled. */
  start: (body: Body) => Promise<Result | undefined>;
  cancel: () => void;
}

async function resultOf<Result>(
  body: NonNullable<Response['body']>,
  onProgress: (progress: ReadProgress) => void,
): Promise<Result> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (;;) {
    const chunk = await reader.read().catch(() => undefined);
    if (!chunk || chunk.done)
      throw new RequestError(0, { error: 'The connection ended before the read did' });
    const lines = (rest + chunk.value).split('\n');
    rest = lines.pop()!;
    for (const text of lines) {
      const line = JSON.parse(text) as ReadLine<Result>;
      if ('result' in line) return line.result;
      if ('error' in line) throw new RequestError(422, line);
      onProgress(line.progress);
    }
  }
}

/** Leaving the page cancels the read. */
export function useRead<Path extends keyof RecordReads>(
  path: Path,
): Read<RecordReads[Path]['body'], RecordReads[Path]['result']> {
  type Result = RecordReads[Path]['result'];
  const [state, setState] = useState<ReadState<Result>>({ status: 'idle', error: null });
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);

  const start = useCallback(
    async (body: unknown): Promise<Result | undefined> => {
      running.current?.abort();
      running.current = new AbortController();
      const { signal } = running.current;
      const show = (next: Omit<ReadState<Result>, 'error'>, error?: RequestError): void => {
        if (!signal.aborted) setState({ ...next, error: error ?? null });
      };
      show({ status: 'running' });
      try {
        const lines = await openStream(path, body, signal);
        const result = await resultOf<Result>(lines, (progress) =>
          show({ status: 'running', progress }),
        );
        show({ status: 'done', result });
        return signal.aborted ? undefined : result;
      } catch (error) {
        show({ status: 'failed' }, error as RequestError);
        return undefined;
      }
    },
    [path],
  );

  const cancel = useCallback(() => {
    running.current?.abort();
    setState({ status: 'cancelled', error: null });
  }, []);

  return { ...state, start, cancel };
}
