import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { Agent } from 'node:http';
import type { ServerSpec } from './servers/index.js';
import type { Workload } from './workload.js';

const replyTimeoutMs = 60_000;

/** The runner's handle on a process that runs server-main.ts. */
export class ServerProcess {
  readonly child: ChildProcess;
  readonly agent = new Agent({ keepAlive: true });
  port: number;
  private readonly exited: Promise<unknown[]>;

  constructor(
    readonly spec: ServerSpec,
    workload: Workload,
    env: Record<string, string> = {},
  ) {
    this.child = fork(
      new URL('server-main.js', import.meta.url),
      workload.servers ? [spec.id, workload.name] : [spec.id],
      {
        env: { ...process.env, ...env, NODE_ENV: 'production' },
        execArgv: [...process.execArgv, '--expose-gc'],
        stdio: ['pipe', 'pipe', 'inherit', 'ipc'],
      },
    );
    this.exited = once(this.child, 'exit');
  }

  async ready() {
    this.port = (await this.reply())?.port;
  }

  ask(command: 'usage' | 'heap' | 'drain' | 'startProfile' | 'stopProfile') {
    if (this.child.connected) this.child.send(command);
    return this.reply();
  }

  async stop() {
    this.agent.destroy();
    this.child.kill('SIGKILL');
    await this.exited;
  }

  private async reply() {
    const [message] = await Promise.race([
      once(this.child, 'message', { signal: AbortSignal.timeout(replyTimeoutMs) }),
      this.exited.then(([code, signal]) =>
        Promise.reject(new Error(`the server exited with ${code ?? signal}`)),
      ),
    ]);
    return message.value;
  }
}
