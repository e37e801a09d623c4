import type { ConversationHost } from '../elicitation/conversation/conversation-host.interface.js';
import type { Call } from '../execution/call/call.js';
import type { BackgroundRunner } from '../server/dispatch/background.runner.js';
import { TASK_LOCAL, type TaskLocal } from '../tasks/task.context.js';
import { taskOptionsOf } from '../tasks/task.decorator.js';

/** An optional task that asks also runs inline, where each answer starts the handler again. */
function mayRunAgain({ entry }: Call, asked: boolean): boolean {
  const options = entry && taskOptionsOf(entry.handler.declaration.method);
  return Boolean(options && (options.resumable || (asked && !options.required)));
}

/** Takes the worker from chosen tasks just before their result is stored, if their handler has to survive a second run. */
export class TaskReplay {
  private readonly chains = new Set<string>();

  constructor(runner: BackgroundRunner) {
    const run = runner.run.bind(runner);
    runner.run = (call, host, settle) => {
      if (!this.chains.delete(host.id)) return run(call, host, settle);
      let asked = false;
      const watched: ConversationHost = {
        ...host,
        awaitAnswer: async (key, question) => {
          asked = true;
          await host.awaitAnswer?.(key, question);
        },
      };
      return run(call, watched, async (ending) => {
        if (!mayRunAgain(call, asked)) return settle(ending);
        await (call.locals[TASK_LOCAL] as TaskLocal).restart?.();
        return false;
      });
    };
  }

  expect(chainId: string): void {
    this.chains.add(chainId);
  }
}
