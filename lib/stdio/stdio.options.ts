import type { NestApplicationOptions } from '@nestjs/common';

export interface StdioOptions extends Pick<NestApplicationOptions, 'logger'> {
  /** The headers of the request that guards see, such as `{ authorization: process.env.TOKEN }`. */
  headers?: Record<string, string | undefined>;
  /** That request's `user`, as middleware would have set it. A string stands for `{ id, sub }`. */
  principal?: string | object;
  /** The server's name, where the app has several. */
  server?: string;
}
