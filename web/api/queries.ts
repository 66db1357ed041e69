// Reading and changing through the API, with what has been read kept fresh.
import { QueryCache, QueryClient, useInfiniteQuery, useMutation, type UseMutationResult } from '@tanstack/react-query';
import type { Page } from '../../src/base/page.js';
import { problemOf } from './client.js';

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    // Whichever request finds that the person is signed out, the whole page is to say so.
    onError: (error, { queryKey }) => {
      if (problemOf(error)?.code === 'signed-out' && queryKey[0] !== 'app')
        void queryClient.invalidateQueries({ queryKey: ['app'] });
    },
  }),
  defaultOptions: {
    // A browser that is offline can still reach loopback, and a decision must never be sent later by itself.
    queries: {
      networkMode: 'always',
      retry: (tries, error) => tries < 1 && problemOf(error)?.code === 'unreachable',
    },
    mutations: { networkMode: 'always' },
  },
});

/** A list that grows by a page at a time. */
export interface Paged<Item> {
  data: Item[] | undefined;
  error: Error | null;
  refetch: () => unknown;
  /** Undefined after the last page. */
  loadMore?: () => void;
  isLoadingMore: boolean;
}

export function usePages<Item>(
  key: unknown[],
  load: (after: string | undefined) => Promise<Page<Item>>,
  refetchInterval?: number,
): Paged<Item> {
  const pages = useInfiniteQuery({
    queryKey: key,
    queryFn: ({ pageParam }) => load(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    refetchInterval,
  });
  return {
    data: pages.data?.pages.flatMap(({ items }) => items),
    error: pages.error,
    refetch: pages.refetch,
    loadMore: pages.hasNextPage ? () => void pages.fetchNextPage({ cancelRefetch: false }) : undefined,
    isLoadingMore: pages.isFetchingNextPage,
  };
}

/** A refusal too may mean that somebody else has changed something, so everything is read again either way. */
export function useChange<Result, Given = void>(
  change: (given: Given) => Promise<Result>,
  onSuccess?: (result: Result, given: Given) => void,
): UseMutationResult<Result, Error, Given> {
  return useMutation({ mutationFn: change, onSuccess, onSettled: () => void queryClient.invalidateQueries() });
}
