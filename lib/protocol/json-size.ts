const [QUOTE, BACKSLASH, COMMA, SPACE] = [0x22, 0x5c, 0x2c, 0x20];

// A square bracket differs from its curly one by one bit.
const opens = (code: number): boolean => (code | 0x20) === 0x7b;
const closes = (code: number): boolean => (code | 0x20) === 0x7d;

/** The nesting of JSON text, and its keys and items. It builds nothing, so it costs far less than parsing. */
export function sizeOfJson(text: string): { depth: number; keys: number } {
  let [level, depth, keys] = [0, 0, 0];
  let justOpened = false;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code <= SPACE) continue;
    if (justOpened ? !closes(code) : code === COMMA && level > 0) keys++;
    justOpened = opens(code);
    if (justOpened) depth = Math.max(depth, ++level);
    else if (closes(code)) level--;
    else if (code === QUOTE) index = endOfString(text, index);
  }
  return { depth, keys };
}

/** The index of the quote that closes the string which opens at `index`. */
export function endOfString(text: string, index: number): number {
  while ((index = text.indexOf('"', index + 1)) >= 0) {
    let before = index - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((index - before) % 2 === 1) return index;
  }
  return text.length;
}
