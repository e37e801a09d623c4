import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { until } from '../support/until.js';
import { VERSION } from '../support/wire.js';

export const ERAS = [VERSION, '2025-11-25'];
export const ID = 'io.modelcontextprotocol/subscriptionId';
export const YES = { action: 'accept', content: { confirm: true } };
export const textOf = ({ result }) => result?.content[0].text;

/** A bare client of desk.main.ts. A line of stdout that is not JSON fails the test. */
export class Child {
  readonly process;
  readonly closed;
  readonly messages: any[] = [];
  stderr = '';
  capabilities: object = { elicitation: { form: {} } };
  private nextId = 1;

  constructor(
    readonly era: string,
    scenario: object = {},
  ) {
    const main = ['-r', require.resolve('../support/register.cjs'), require.resolve('./desk.main.ts')];
    this.process = spawn(process.execPath, [...main, JSON.stringify(scenario)]);
    this.closed = once(this.process, 'close');
    this.process.stderr.on('data', (chunk) => (this.stderr += chunk));
    createInterface(this.process.stdout).on('line', (line) => this.messages.push(JSON.parse(line)));
    if (era === VERSION) return;
    this.start('initialize', { protocolVersion: era, capabilities: this.capabilities });
    this.write({ method: 'notifications/initialized' });
  }

  line(id, method: string, params: any = {}) {
    const meta = this.era === VERSION && {
      'io.modelcontextprotocol/protocolVersion': VERSION,
      'io.modelcontextprotocol/clientCapabilities': this.capabilities,
    };
    return JSON.stringify({
      jsonrpc: '2.0',
      id,
      method,
      params: { ...params, _meta: { ...meta, progressToken: id } },
    });
  }

  start(method: string, params?: object) {
    this.process.stdin.write(`${this.line(this.nextId, method, params)}\n`);
    return this.nextId++;
  }

  write = (message: object) =>
    this.process.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  cancel = (requestId) => this.write({ method: 'notifications/cancelled', params: { requestId } });
  startCall = (name: string, args = {}) => this.start('tools/call', { name, arguments: args });
  answer = (id) => until(() => this.messages.find((message) => message.id === id));
  send = (method: string, params?: object) => this.answer(this.start(method, params));
  call = (name: string, args = {}) => this.answer(this.startCall(name, args));
  logged = (text: string) => until(() => this.stderr.includes(text));

  /** Removes and gives the first message that matches. */
  async take(matches: (message) => boolean) {
    const message = await until(() => this.messages.find(matches));
    return this.messages.splice(this.messages.indexOf(message), 1)[0];
  }

  notified = (method: string) => this.take((message) => message.method === method);

  /** Watches desk://note, and gives the id of the request. */
  async watch() {
    if (this.era !== VERSION) return (await this.send('resources/subscribe', { uri: 'desk://note' })).id;
    const id = this.start('subscriptions/listen', {
      notifications: { resourceSubscriptions: ['desk://note'] },
    });
    await this.notified('notifications/subscriptions/acknowledged');
    return id;
  }

  async end(last?: string) {
    this.process.stdin.end(last);
    return (await this.closed)[0];
  }
}

/** Starts children that are killed after the suite, if a test has left them running. */
export function useChildren() {
  const children: Child[] = [];
  afterAll(() => children.forEach((child) => child.process.kill('SIGKILL')));
  return (era: string, scenario?: object) => children[children.push(new Child(era, scenario)) - 1];
}
