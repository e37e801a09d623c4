import { type MiddlewareConsumer, Module, type ModuleMetadata } from '@nestjs/common';

/** A module whose `configure` binds middleware. */
export function moduleWith(metadata: ModuleMetadata, bind: (consumer: MiddlewareConsumer) => unknown) {
  @Module(metadata)
  class RoutesModule {
    configure = bind;
  }
  return RoutesModule;
}

export function answer(response: any, status: number, message: string, headers = {}) {
  response.writeHead(status, headers).end(JSON.stringify({ message }));
}

/** Middleware that names the caller by their token, and refuses one without. */
export function signIn(request: any, response: any, next: () => void) {
  const id = request.headers.authorization;
  if (!id) return answer(response, 401, 'Sign in', { 'WWW-Authenticate': 'Bearer' });
  request.user = { id };
  next();
}

export const as = (authorization: string) => ({ headers: { authorization } });
