const NEWLINE = 0x0a;

/** Yields each line's bytes, or `undefined` for a line past the limit, which is never held in memory. */
export async function* readLines(
  input: AsyncIterable<Buffer>,
  limit: number,
): AsyncGenerator<Buffer | undefined> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      const fitted = size <= limit;
      size += end - start;
      if (size <= limit) parts.push(chunk.subarray(start, end));
      else if (fitted) yield undefined;
      start = end + 1;
      if (newline < 0) break;
      if (size <= limit) yield Buffer.concat(parts);
      [parts, size] = [[], 0];
    }
  }
  if (size > 0 && size <= limit) yield Buffer.concat(parts);
}
