import { McpError, McpExtension } from 'nest-mcp-kit';
import { startApp } from '../support/app.js';

@McpExtension('com.example/gate')
class Gate {
  async aroundHttp() {
    throw McpError.refusal(401, 'Sign in.');
  }
}

@McpExtension('com.example/watcher', { observer: true })
class Watcher {
  refusals: string[] = [];

  async aroundHttp(_exchange: unknown, _server: unknown, next: () => Promise<number>) {
    await next().catch((error) => {
      this.refusals.push(error.message);
      throw error;
    });
  }
}

it.each([
  ['before', [Watcher, Gate]],
  ['after', [Gate, Watcher]],
])(
  "shows an observer's aroundHttp the refusal of an extension that it is listed %s",
  async (_, providers) => {
    const app = await startApp({ providers });
    try {
      const { status } = await fetch(app.url, { method: 'POST' });
      expect([status, app.app.get(Watcher).refusals]).toEqual([401, ['Sign in.']]);
    } finally {
      await app.close();
    }
  },
);
