import { LOOKAROUND } from '../../json-schema/host-schema.js';

const UNICODE_ONLY_ESCAPE = /\\[pPu]\{/;
// Punctuation that may be escaped without the `u` flag, and may not be with it.
const NEEDLESSLY_ESCAPED = /[-!"#%&',:;<=>@_`~ ]/;

const hexEscape = (char: string): string => `\\x${char.charCodeAt(0).toString(16)}`;

/** The JSON Schema form of a regular expression, where it has one that hosts accept. */
export function toPattern({ source, flags, unicode }: RegExp): string | undefined {
  if (/[^gu]/.test(flags) || LOOKAROUND.test(source)) return undefined;
  if (!unicode && UNICODE_ONLY_ESCAPE.test(source)) return undefined;
  const repaired = source.replace(/\\(.)/g, (escape, char: string) =>
    NEEDLESSLY_ESCAPED.test(char) ? hexEscape(char) : escape,
  );
  return [source, repaired].find(compiles);
}

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function compiles(source: string): boolean {
  try {
    return Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}
