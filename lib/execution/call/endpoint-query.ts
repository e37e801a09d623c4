import type { Call } from './call.js';

const bare = (name: string): string => name.replace(/[\s_-]/g, '').toLowerCase();

/**
 * Whether the caller has put this name, in any spelling, in the query of the endpoint's URL. An enhancer that parses
 * the URL again, converts its keys or merges it into the body would pass that value off as one of its own.
 */
export function isInEndpointQuery({ exchange }: Call, name: string): boolean {
  const { originalUrl, url = '' } = exchange.request as { originalUrl?: string; url?: string };
  const query = new URLSearchParams(/\?.*/.exec(originalUrl ?? url)?.[0]);
  return [...query.keys()].some((key) =>
    [key, ...key.split(/[[\].]/)].some((part) => bare(part) === bare(name)),
  );
}
