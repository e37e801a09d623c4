import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { callerHeader } from './catalogue/background.js';
import { modernRequest, resultOf, send } from './client.js';
import type { ServerProcess } from './server-process.js';
import { smallCall } from './workloads/small.js';

const capabilities = { elicitation: { form: {} }, extensions: { 'io.modelcontextprotocol/tasks': {} } };
const pollPauseMs = 2;
const patienceMs = 60_000;

/** One task, as its caller sees it. */
export class RemoteTask {
  private taskId: string;

  private constructor(
    private readonly server: ServerProcess,
    private readonly caller: string,
  ) {}

  static async start(server: ServerProcess, name: string, caller = 'bench') {
    const task = new RemoteTask(server, caller);
    const created = await task.send('tools/call', { name, arguments: smallCall.input });
    assert.equal(created.resultType, 'task', `made no task: ${JSON.stringify(created)}`);
    task.taskId = created.taskId;
    return task;
  }

  request(method: string, params = {}) {
    const request = modernRequest(method, { taskId: this.taskId, ...params }, capabilities);
    request.headers[callerHeader] = this.caller;
    return request;
  }

  /** Polls while the task works, and throws unless it then has this status. */
  async reach(status: string) {
    const deadline = Date.now() + patienceMs;
    let task = await this.send('tasks/get');
    while (task.status === 'working' && Date.now() < deadline) {
      await setTimeout(pollPauseMs);
      task = await this.send('tasks/get');
    }
    assert.equal(task.status, status, `the task is not ${status}: ${JSON.stringify(task)}`);
    return task;
  }

  confirm() {
    const confirm = { action: 'accept', content: { confirm: true } };
    return this.send('tasks/update', { inputResponses: { confirm } });
  }

  async complete() {
    const { text } = (await this.reach('completed')).result.content[0];
    assert.deepEqual(JSON.parse(text), smallCall.output, `wrong answer ${text}`);
  }

  private async send(method: string, params = {}) {
    return resultOf(await send(this.server, this.request(method, params)));
  }
}

export async function runTask(server: ServerProcess) {
  const task = await RemoteTask.start(server, 'search_later');
  await task.complete();
  return task;
}

/** Gives a function that starts one task and follows it to its result. */
export async function verifyTask(server: ServerProcess) {
  await runTask(server);
  return () => runTask(server);
}

/** Gives the request that reads a completed task. */
export const verifyTaskGet = async (server: ServerProcess) => (await runTask(server)).request('tasks/get');
