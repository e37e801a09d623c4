/** Only the cause: ioredis attaches the failed command to its errors, and that may be the login. */
export function describeRedisError(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  // Node gives no message when every address of a host refuses.
  return (message || String(code)).replace(/, with args beginning with.*/s, '');
}
