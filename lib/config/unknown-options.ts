import { closest } from 'fastest-levenshtein';

/** TypeScript lets a factory return extra keys, and a misspelt "guards" would leave the server open. */
export function* unknownOptions<Options extends object>(
  options: Options,
  known: Record<keyof Options, unknown>,
): Iterable<string> {
  const names = Object.keys(known);
  for (const key of Object.keys(options))
    if (!names.includes(key)) yield `"${key}" is not an option. Did you mean "${closest(key, names)}"?`;
}
