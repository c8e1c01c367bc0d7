/** The form of the page Records. The search that it stands for is kept in the URL. */
import { Autocomplete, Button, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { use, type FormEvent, type ReactNode } from 'react';
import { useApi, type RequestError } from '../api/client.ts';
import type { RecordReads } from '../api/route-types.ts';
import { SessionContext } from '../api/session.ts';
import { errorAt } from '../ui/forms.tsx';

export type Search = RecordReads['/records/search']['body'];

export const SEARCH_FIELDS = ['topic', 'partition', 'offset', 'since', 'until', 'key', 'where'];
const TIME_FIELDS = new Set(['since', 'until']);
const ORDERS = [
  { value: 'newest', label: 'Newest first' },
  { value: 'oldest', label: 'Oldest first' },
];

/** Returns undefined until a topic is chosen. The server says what is wrong with any other part. */
export function searchIn(query: string): Search | undefined {
  const parameters = new URLSearchParams(query);
  const text = (name: string): string | undefined => parameters.get(name) || undefined;
  const parsed = (name: string, parse: (text: string) => number): number | undefined =>
    text(name) === undefined ? undefined : parse(text(name)!);
  const topic = text('topic');
  if (topic === undefined) return undefined;
  return {
    topic,
    order: text('order') === 'oldest' ? 'oldest' : 'newest',
    partition: parsed('partition', Number),
    offset: parsed('offset', Number),
    since: parsed('since', Date.parse),
    until: parsed('until', Date.parse),
    key: text('key'),
    where: text('where'),
  };
}

/** The form shows local time, and the URL has UTC, so that a link means the same to everybody. */
function localTime(time: number | undefined): string {
  if (time === undefined || Number.isNaN(time)) return '';
  const shifted = time - new Date(time).getTimezoneOffset() * 60_000;
  return new Date(shifted).toISOString().slice(0, 19);
}

function queryOf(form: HTMLFormElement): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (typeof value !== 'string' || value === '') continue;
    parameters.set(name, TIME_FIELDS.has(name) ? new Date(value).toISOString() : value);
  }
  return `?${parameters}`;
}

interface SearchFormProps {
  search: Search | undefined;
  error: RequestError | null;
  onSearch: (query: string) => void;
}

export function SearchForm({ search, error, onSearch }: SearchFormProps): ReactNode {
  const { recordGrants } = use(SessionContext);
  const topics = useApi('/topics', { refreshMs: 30_000 }).data?.topics ?? [];
  const isGranted = (name: string): boolean =>
    recordGrants.some(({ topics: pattern }) =>
      pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern,
    );
  const choices = topics.filter(({ name, internal }) => !internal && isGranted(name));
  const granted = recordGrants.map(({ topics: pattern, ownOnly }) => {
    const name = pattern === '*' ? 'every topic' : pattern;
    return ownOnly ? `${name} (your own records)` : name;
  });

  const field = (name: string, label: string, value: string | number = ''): object => ({
    name,
    label,
    defaultValue: String(value),
    error: errorAt(error, name),
  });
  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    onSearch(queryOf(event.currentTarget));
  }

  return (
    <form className="card card-body stack" aria-label="Search records" onSubmit={submit}>
      <SimpleGrid cols={{ base: 1, sm: 2, lg: 4 }}>
        <Autocomplete
          {...field('topic', 'Topic', search?.topic)}
          data={choices.map(({ name }) => name)}
          limit={50}
          required
          withAsterisk={false}
        />
        <NativeSelect {...field('order', 'Order', search?.order ?? 'newest')} data={ORDERS} />
        <TextInput {...field('partition', 'Partition', search?.partition)} type="number" min={0} />
        <TextInput {...field('offset', 'From offset', search?.offset)} type="number" min={0} />
        <TextInput {...field('key', 'Key', search?.key)} />
        <TextInput
          {...field('since', 'Since', localTime(search?.since))}
          type="datetime-local"
          step={1}
        />
        <TextInput
          {...field('until', 'Until', localTime(search?.until))}
          type="datetime-local"
          step={1}
        />
      </SimpleGrid>
      <TextInput
        {...field('where', 'Condition', search?.where)}
        description='In CEL, as in a rule. For example: self.invoice == "123"'
        spellCheck={false}
      />
      <div className="row">
        <Button type="submit">Search</Button>
        <span className="muted small">You may read {granted.join(', ')}.</span>
      </div>
    </form>
  );
}
