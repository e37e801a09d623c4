import assert from 'node:assert/strict';
import { type McpRequest, modernRequest, resultOf, send } from './client.js';
import type { ServerProcess } from './server-process.js';

export interface CallCase {
  name: string;
  input: object;
  output: object;
  /** Changes to `input` that each break one rule. */
  violations: object[];
}

/** Gives the call's request, once the server has answered it correctly and refused each violation. */
export async function verifyCall(
  server: ServerProcess,
  { name, input, output, violations }: CallCase,
  toRequest: (params: object) => McpRequest = (params) => modernRequest('tools/call', params),
  transport = send,
) {
  const request = toRequest({ name, arguments: input });
  const { text } = resultOf(await transport(server, request)).content[0];
  assert.deepEqual(JSON.parse(text), output, `wrong answer ${text}`);

  for (const violation of server.spec.role === 'floor' ? [] : violations) {
    const { status, message } = await transport(
      server,
      toRequest({ name, arguments: { ...input, ...violation } }),
    );
    const refused = status === 400 || message.result?.isError || message.error?.code === -32602;
    assert.ok(refused, `did not refuse ${JSON.stringify(violation)}`);
  }
  return request;
}

export async function assertRefused(server: ServerProcess, request: McpRequest, what: string) {
  const { status, message } = await send(server, request);
  const refused = (status >= 400 && status < 500) || message.error || message.result?.isError;
  assert.ok(refused, `did not refuse ${what}`);
}
