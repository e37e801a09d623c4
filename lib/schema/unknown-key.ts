import { closest } from 'fastest-levenshtein';

const MAX_KEY_LENGTH = 64;

/** Shortens a key that a client chose, so that echoing it is cheap. */
export function truncateKey(key: string): string {
  return key.length > MAX_KEY_LENGTH ? `${key.slice(0, MAX_KEY_LENGTH)}…` : key;
}

export function unknownKeyMessage(key: string, validKeys: readonly string[]): string {
  const shown = truncateKey(key);
  const hint = validKeys.length
    ? `the nearest valid key is ${JSON.stringify(closest(shown, validKeys))}`
    : 'no keys are accepted here';
  return `unknown key ${JSON.stringify(shown)}; ${hint}`;
}
