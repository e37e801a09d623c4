import assert from 'node:assert/strict';
import type { KitSetup } from './back-ends.js';
import { askFirst, question } from './catalogue/confirmation.js';
import { modernRequest, resultOf, send } from './client.js';
import type { ServerProcess } from './server-process.js';
import { servers, type ServerSpec } from './servers/index.js';
import { smallCall } from './workloads/small.js';

const { name, input, output } = smallCall;
const yes = { action: 'accept', content: { confirm: true } };

const round = (params = {}) =>
  modernRequest('tools/call', { name, arguments: input, ...params }, { elicitation: { form: {} } });

/** Start functions for the servers of these roles, with every tool asking first. */
export function confirmingServers(
  roles: ServerSpec['role'][],
  kitSetup: () => Promise<KitSetup> = async () => ({}),
) {
  async function start({ role, start: [file, variant] }: ServerSpec) {
    const server = await import(`./servers/${file}.js`);
    if (role !== 'kit') return server.start(variant, askFirst);
    const { imports, options } = await kitSetup();
    return server.start(variant, { imports }, options, { confirm: question });
  }
  return Object.fromEntries(
    servers.filter(({ role }) => roles.includes(role)).map((spec) => [spec.id, () => start(spec)]),
  );
}

/** Gives a function that makes and checks one confirmed call, once the server has respected a no. */
export async function verifyConfirmedCall(server: ServerProcess) {
  const firstRound = round();
  async function answerWith(confirm: object) {
    const { inputRequests, requestState } = resultOf(await send(server, firstRound));
    assert.equal(inputRequests?.confirm?.params.message, question(input as any), 'did not ask');
    return send(server, round({ requestState, inputResponses: { confirm } }));
  }
  async function call() {
    const { text } = resultOf(await answerWith(yes)).content[0];
    assert.deepEqual(JSON.parse(text), output, `wrong answer ${text}`);
  }

  const { message } = await answerWith({ action: 'decline' });
  assert.ok(message.result?.isError, 'did not respect a decline');
  await call();
  return call;
}
