/** JSON Schema patterns are Unicode, but many in use (`\-`, `\_`) are valid only without that flag. */
export function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'u');
  } catch {
    return new RegExp(pattern);
  }
}
