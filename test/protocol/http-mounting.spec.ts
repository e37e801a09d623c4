import { All, Controller, type MiddlewareConsumer, Module, RequestMethod } from '@nestjs/common';
import { adapters } from '../support/app.js';
import { EchoService } from './echo.service.js';
import { echoBody, post, useApp } from './fixture.js';

@Controller()
class FallbackController {
  @All('*')
  any() {
    return { fallback: true };
  }
}

const stamp = (name: string) => (_request: unknown, response: any, next: () => void) => {
  response.appendHeader('x-seen', name);
  next();
};

@Module({})
class StampModule {
  configure(consumer: MiddlewareConsumer) {
    consumer.apply(stamp('all')).forRoutes('{*path}');
    consumer.apply(stamp('named')).forRoutes('mcp');
  }
}

const providers = [EchoService];
const served = { status: 200, body: { result: { content: [{ text: 'hi' }] } } };

describe.each(adapters)('the endpoint on %s', (adapter) => {
  describe('in an app with a prefix, middleware and a wildcard controller', () => {
    const t = useApp({
      adapter,
      providers,
      imports: [StampModule],
      controllers: [FallbackController],
      configure: (app) =>
        app
          .setGlobalPrefix('api', {
            exclude: ['mcp', 'plain'].map((path) => ({ path, method: RequestMethod.GET })),
          })
          .use(stamp('main')),
    });

    it('is under the prefix and ahead of the wildcard', async () => {
      expect(await post(`${t.origin}/api/mcp?x=1`, echoBody('hi'))).toMatchObject(served);
      expect((await post(`${t.origin}/api/other`, '{}')).body).toEqual({ fallback: true });
      expect((await post(t.url, echoBody('hi'))).status).toBe(404);
    });

    // That is once, except that Nest 11 on Fastify mounts a wildcard again for each exclusion from the prefix.
    it("runs each middleware as often as for a controller's route", async () => {
      const seenAt = async (path: string) => {
        const { headers } = await fetch(`${t.origin}/api/${path}`, { method: 'POST' });
        return headers.get('x-seen')!.split(', ').sort();
      };
      const usual = await seenAt('plain');
      expect(new Set(usual)).toEqual(new Set(['all', 'main']));
      expect(await seenAt('mcp')).toEqual([...usual, 'named']);
    });
  });

  describe('at its own path, excluded from the prefix', () => {
    const t = useApp({
      adapter,
      providers,
      mcp: { path: '/ai/v1/' },
      configure: (app) => app.setGlobalPrefix('api', { exclude: ['ai/v1'] }),
    });

    it('is served there', async () => {
      expect(await post(`${t.origin}/ai/v1`, echoBody('hi'))).toMatchObject(served);
    });

    it.each(['oauth-protected-resource', 'oauth-protected-resource/ai/v1', 'oauth-authorization-server'])(
      'has no /.well-known/%s',
      async (path) => {
        expect((await fetch(`${t.origin}/.well-known/${path}`)).status).toBe(404);
      },
    );
  });
});
