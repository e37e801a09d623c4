import { startApp, type AppSetup, type TestApp } from '../support/app.js';
import { VERSION } from '../support/wire.js';

/** One app for the enclosing block. Its properties are there once the tests run. */
export function useApp(setup: AppSetup) {
  const started = {} as TestApp;
  beforeAll(async () => void Object.assign(started, await startApp(setup)));
  afterAll(() => started.close?.());
  return started;
}

export const META = {
  'io.modelcontextprotocol/protocolVersion': VERSION,
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** A call of the tool `echo` as JSON text, and the headers that go with it. */
export const echoBody = (text: unknown) =>
  JSON.stringify({
    jsonrpc: '2.0',
    id: 7,
    method: 'tools/call',
    params: { name: 'echo', arguments: { text }, _meta: META },
  });

export const ECHO_HEADERS = {
  'content-type': 'application/json',
  'mcp-protocol-version': VERSION,
  'mcp-method': 'tools/call',
  'mcp-name': 'echo',
};

export async function post(url: string, body: string | Buffer, headers: Record<string, string> = {}) {
  const response = await fetch(url, { method: 'POST', body, headers: { ...ECHO_HEADERS, ...headers } });
  const text = await response.text();
  return { status: response.status, body: text ? JSON.parse(text) : undefined };
}
