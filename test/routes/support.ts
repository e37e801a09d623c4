import { type INestApplication, type MiddlewareConsumer, Module, type ModuleMetadata } from '@nestjs/common';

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

/** Rewrites the bytes of responses under a path: by replacing `res.write` and `res.end` on Express, and in `onSend` on Fastify. */
export function rewriting(path: string, change: (text: string, response: any, request: any) => string) {
  const rewrite = (body, response, request) =>
    Buffer.from(change(Buffer.from(body).toString('latin1'), response, request), 'latin1');
  return (app: INestApplication) => {
    const adapter = app.getHttpAdapter();
    if (adapter.getType() === 'fastify') {
      return adapter
        .getInstance()
        .addHook('onSend', async (request, reply, body) =>
          body && request.url.startsWith(path) ? rewrite(body, reply, request) : body,
        );
    }
    app.use(path, (request, response, next) => {
      const end = response.end.bind(response);
      const chunks: Buffer[] = [];
      response.write = (chunk) => chunks.push(Buffer.from(chunk)) > 0;
      response.end = (last = '') => {
        const body = Buffer.concat([...chunks, Buffer.from(last)]);
        if (!response.headersSent) response.removeHeader('Content-Length');
        return end(body.length > 0 ? rewrite(body, response, request) : undefined);
      };
      next();
    });
  };
}
