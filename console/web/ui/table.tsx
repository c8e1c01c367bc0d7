import { Pagination, TextInput, VisuallyHidden } from '@mantine/core';
import type { ReactNode } from 'react';
import { Card, Empty } from './blocks.tsx';
import { formatCount, NO_VALUE } from './format.ts';
import { IconChevronDown, IconChevronUp, IconSearch, IconSelector } from './icons.ts';
import { useSetParameters, useParameter } from './location.ts';
import { searchRows, sortRows, type Column } from './table-rows.ts';

export type { Column };

interface TableProps<Row> {
  title: string;
  note?: string;
  rows: readonly Row[];
  columns: readonly (Column<Row> | false)[];
  empty: ReactNode;
  tools?: ReactNode;
  pageSize?: number;
}

const NO_MATCH = <Empty icon={IconSearch} title="Nothing matches this search" />;

const slug = (title: string): string => title.toLowerCase().replaceAll(/\W+/g, '-');

/** Names the URL parameters that hold the state of the table with this title. */
export function keysOf(title: string): Record<'searchKey' | 'sortKey' | 'pageKey', string> {
  const prefix = slug(title);
  return { searchKey: `${prefix}.search`, sortKey: `${prefix}.sort`, pageKey: `${prefix}.page` };
}

export function SearchBox({
  title,
  placeholder = 'Search',
}: {
  title: string;
  placeholder?: string;
}): ReactNode {
  const { searchKey, pageKey } = keysOf(title);
  const search = useParameter(searchKey);
  const setParameters = useSetParameters();
  return (
    <TextInput
      type="search"
      size="xs"
      w={220}
      placeholder={placeholder}
      aria-label={`Search ${title.toLowerCase()}`}
      leftSection={<IconSearch size={14} aria-hidden />}
      defaultValue={search}
      onChange={({ target }) =>
        setParameters({ [searchKey]: target.value || undefined, [pageKey]: undefined })
      }
    />
  );
}

function cellOf<Row>({ cell, value }: Column<Row>, row: Row): ReactNode {
  if (cell) return cell(row);
  const plain = value!(row);
  return typeof plain === 'number'
    ? formatCount(plain)
    : (plain ?? <span className="muted">{NO_VALUE}</span>);
}

/**
 * A table with search, sorting and paging. Their state is in URL parameters named after `title`.
 */
export function Table<Row>({
  title,
  note,
  rows,
  empty,
  tools,
  pageSize = 25,
  ...props
}: TableProps<Row>): ReactNode {
  const columns = props.columns.filter((column) => column !== false);
  const { searchKey, sortKey, pageKey } = keysOf(title);

  const setParameters = useSetParameters();
  const search = useParameter(searchKey) ?? '';
  const sort = useParameter(sortKey) ?? '';
  const descending = sort.startsWith('-');
  const sortColumn = columns.find((column) => slug(column.title) === sort.replace(/^-/, ''));
  const found = sortRows(searchRows(rows, columns, search), sortColumn, descending);
  const { shown, footer } = usePaging(found, pageKey, pageSize, title);

  const header = (column: Column<Row>): ReactNode => {
    if (column.title === 'Actions') return <VisuallyHidden>Actions</VisuallyHidden>;
    if (!column.value) return column.title;
    const active = column === sortColumn;
    // A first click sorts numbers descending and text ascending. Another click reverses the order.
    const nextDescending = active ? !descending : column.numeric;
    const next = `${nextDescending ? '-' : ''}${slug(column.title)}`;
    const arrow = descending ? IconChevronDown : IconChevronUp;
    const Icon = active ? arrow : IconSelector;
    return (
      <button
        type="button"
        onClick={() => setParameters({ [sortKey]: next, [pageKey]: undefined })}
      >
        {column.title}
        <Icon size={13} aria-hidden />
      </button>
    );
  };

  const placeholder = rows.length === 0 ? empty : NO_MATCH;
  const searchBox = (rows.length > 5 || search) && <SearchBox title={title} />;

  return (
    <Card
      title={title}
      note={note ?? (rows.length > 0 ? formatCount(rows.length) : undefined)}
      tools={
        <>
          {tools}
          {searchBox}
        </>
      }
    >
      {found.length === 0 ? (
        placeholder
      ) : (
        <div className="scroll" tabIndex={0} role="group" aria-label={`${title}, table`}>
          <table aria-label={title}>
            <thead>
              <tr>
                {columns.map((column) => (
                  <th
                    key={column.title}
                    scope="col"
                    className={column.numeric ? 'number' : undefined}
                    aria-sort={
                      column !== sortColumn ? undefined : descending ? 'descending' : 'ascending'
                    }
                  >
                    {header(column)}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.map((row, index) => (
                <tr key={index}>
                  {columns.map((column) => (
                    <td key={column.title} className={column.numeric ? 'number' : undefined}>
                      {cellOf(column, row)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {footer}
    </Card>
  );
}

export function usePaging<Row>(
  rows: readonly Row[],
  key: string,
  size: number,
  of: string,
): { shown: Row[]; footer: ReactNode } {
  const pages = Math.max(1, Math.ceil(rows.length / size));
  const page = Math.min(pages, usePageNumber(key));
  const shown = rows.slice((page - 1) * size, page * size);
  const footer = <Pager of={of} parameter={key} page={page} size={size} total={rows.length} />;
  return { shown, footer };
}

export function usePageNumber(parameter: string): number {
  const page = Math.floor(Number(useParameter(parameter)));
  return Number.isSafeInteger(page) && page > 0 ? page : 1;
}

interface PagerProps {
  of: string;
  /** The URL parameter that holds the page's number. */
  parameter: string;
  page: number;
  size: number;
  total: number;
}

export function Pager({ of, parameter, page, size, total }: PagerProps): ReactNode {
  const setParameters = useSetParameters();
  if (total <= size) return null;
  return (
    <div className="card-foot">
      {formatCount((page - 1) * size + 1)}–{formatCount(Math.min(total, page * size))} of{' '}
      {formatCount(total)}
      <Pagination
        size="sm"
        total={Math.ceil(total / size)}
        value={page}
        onChange={(next) => setParameters({ [parameter]: String(next) })}
        getControlProps={(control) => ({ 'aria-label': `${of}, ${control} page` })}
      />
    </div>
  );
}
