import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { type ClientKind, CURRENT } from './clients.js';
import { ShopModule } from './shop.module.js';

export const transports = [...adapters, 'stdio'] as const;

const AUTHORIZATION = 'Bearer ann';

/** One client on a shop of its own, for all the tests of the enclosing `describe`. */
export function useConnection(kind: ClientKind, transport: (typeof transports)[number]) {
  const questions: any[] = [];
  const answers: object[] = [];
  const notifications: any[] = [];
  const client = kind.create(async (request) => {
    questions.push(request);
    return answers.shift();
  });
  client.fallbackNotificationHandler = async (notification: object) => void notifications.push(notification);
  const call = (name: string, args: object = {}, { _meta, ...options }: any = {}) =>
    kind.callTool(client, { name, arguments: args, _meta }, options);
  let app: TestApp | undefined;

  beforeAll(async () => {
    if (transport === 'stdio') {
      const args = ['-r', join(__dirname, '../support/register.cjs'), join(__dirname, 'stdio.main.ts')];
      return client.connect(new kind.Stdio({ command: process.execPath, args, env: { AUTHORIZATION } }));
    }
    app = await startApp({ adapter: transport, mcp: false, imports: [ShopModule] });
    const requestInit = { headers: { Authorization: AUTHORIZATION } };
    await client.connect(new kind.Http(new URL(app.url), { requestInit }));
  });
  beforeEach(() => {
    questions.length = answers.length = notifications.length = 0;
  });
  afterAll(async () => {
    await client.close();
    await app?.close();
  });

  /** The 2.x client cannot read a task, so this goes straight through its transport. */
  async function requestWithTasks(method: string, params: object): Promise<any> {
    const { transport } = client;
    const { onmessage } = transport;
    const id = randomUUID();
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': CURRENT,
      'io.modelcontextprotocol/clientCapabilities': { extensions: { 'io.modelcontextprotocol/tasks': {} } },
    };
    const { result, error } = await new Promise<any>((resolve, reject) => {
      transport.onmessage = (message: any) => (message.id === id ? resolve(message) : onmessage(message));
      transport.send({ jsonrpc: '2.0', id, method, params: { ...params, _meta } }).catch(reject);
    }).finally(() => (transport.onmessage = onmessage));
    if (error) throw new Error(error.message);
    return result;
  }

  return {
    requestWithTasks,
    client,
    call,
    questions,
    /** Given to the next questions, in order. */
    answers,
    /** The params of each notification of this kind so far. */
    heard: (name: string) =>
      notifications.filter(({ method }) => method === `notifications/${name}`).map(({ params }) => params),
    /** What has run on the server since the last look. */
    effects: async (): Promise<string[]> => JSON.parse(textOf(await call('take_effects'))).effects,
  };
}

export const textOf = (result: any): string => result.content[0].text;
