/** @jsxImportSource preact */
import { type ComponentChildren, createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Page } from "../paging.js";

/** The search and the page numbers that a group of lists shares. */
export interface ListQuery {
  search: string;
  /** The same, as a query string. */
  parameters: string;
  setSearch(search: string): void;
  setPage(list: string, page: number): void;
}

export const ListContext = createContext<ListQuery | undefined>(undefined);

export function useListQuery(): ListQuery {
  const [query, setQuery] = useState<Record<string, string>>({});
  return {
    search: query.q ?? "",
    parameters: new URLSearchParams(query).toString(),
    // A new search starts each list at its first page.
    setSearch: (q) => setQuery({ q }),
    setPage: (list, page) => setQuery((last) => ({ ...last, [list]: `${page}` })),
  };
}

export function Search({ label }: { label: string }) {
  const query = useContext(ListContext);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={query?.search}
      onInput={({ currentTarget }) => query?.setSearch(currentTarget.value)}
    />
  );
}

interface PagerProps {
  /** The list's name in the query. */
  name: string;
  page: Page<unknown>;
}

/** Says which rows are shown, and turns the pages. It draws nothing for a list that is shown whole. */
export function Pager({ name, page: { count, matches, page, pages, offset, rows } }: PagerProps) {
  const query = useContext(ListContext);
  if (rows.length === count) return null;
  const turn = (label: string, symbol: string, to: number) => {
    const exists = to >= 1 && to <= pages && to !== page;
    return (
      <button
        type="button"
        aria-label={label}
        aria-disabled={!exists}
        title={exists ? label : `This is the ${page === 1 ? "first" : "last"} page.`}
        onClick={() => exists && query?.setPage(name, to)}
      >
        {symbol}
      </button>
    );
  };
  const range = `${offset + 1}–${offset + rows.length} of ${matches}${matches < count ? " that match" : ""}`;
  return (
    <nav class="pager" aria-label={`Pages of ${name}`}>
      <small class="grow">{matches > 0 ? range : "Nothing matches."}</small>
      {pages > 1 && (
        <span>
          {turn("First page", "«", 1)}
          {turn("Previous page", "‹", page - 1)}
          {turn("Next page", "›", page + 1)}
          {turn("Last page", "»", pages)}
        </span>
      )}
    </nav>
  );
}

interface ListProps<Row> {
  name: string;
  page: Page<Row>;
  /** Draws one row, as an `li` with a key. */
  children(row: Row): ComponentChildren;
}

export const List = <Row,>({ name, page, children }: ListProps<Row>) => (
  <>
    <ul>{page.rows.map(children)}</ul>
    <Pager name={name} page={page} />
  </>
);
