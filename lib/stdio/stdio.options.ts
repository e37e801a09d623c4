import type {
  Abstract,
  CanActivate,
  NestApplicationOptions,
  NestInterceptor,
  PipeTransform,
  Type,
} from '@nestjs/common';

/** The part of `INestApplication` that applies on stdio, so that one function can set up both. */
export interface StdioApp {
  get<T>(token: Type<T> | Abstract<T> | string | symbol): T;
  useGlobalGuards(...guards: CanActivate[]): void;
  useGlobalInterceptors(...interceptors: NestInterceptor[]): void;
  useGlobalPipes(...pipes: PipeTransform[]): void;
}

export interface StdioOptions extends Pick<NestApplicationOptions, 'logger'> {
  /** The headers of the request that guards see, such as `{ authorization: process.env.TOKEN }`. */
  headers?: Record<string, string | undefined>;
  /** That request's `user`, as middleware would have set it. A string stands for `{ id, sub }`. */
  principal?: string | object;
  /** Adds the global guards, pipes and interceptors that main.ts adds. It runs before any `onModuleInit`. */
  setup?(this: void, app: StdioApp): unknown;
  /** The server's name, where the app has several. */
  server?: string;
}
