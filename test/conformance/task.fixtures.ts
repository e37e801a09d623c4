import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Arg, ElicitContext, McpContext, McpError, Tool, ToolError } from 'nest-mcp-kit';
import { Task, TaskContext } from 'nest-mcp-kit/tasks';
import { form } from './input.fixtures.js';

@Injectable()
export class TaskFixtures {
  @Tool({ name: 'greet', description: 'Greets at once' })
  greet(@Arg('name') name: string) {
    return `Hello, ${name}!`;
  }

  @Task()
  @Tool({ name: 'slow_compute', description: 'Sleeps' })
  async compute(
    @Arg('seconds') seconds: number,
    @Arg('label', { optional: true }) label: string,
    { signal }: McpContext,
  ) {
    await setTimeout(seconds * 1000, undefined, { signal });
    return `Computed ${label}`;
  }

  @Task({ required: true })
  @Tool({ name: 'failing_job', description: 'Ends in a tool error' })
  async fail() {
    await setTimeout(200);
    throw new ToolError('The job failed.');
  }

  @Task()
  @Tool({ name: 'protocol_error_job', description: 'Ends in a protocol error' })
  crash() {
    throw new McpError(-32603, 'The job crashed.');
  }

  @Task()
  @Tool({ name: 'confirm_delete', description: 'Asks from inside a task' })
  async remove(@Arg('filename') filename: string, ctx: ElicitContext) {
    return (await ctx.confirm('delete', `Delete ${filename}?`)) ? `Deleted ${filename}` : `Kept ${filename}`;
  }

  @Task()
  @Tool({ name: 'multi_input', description: 'Asks two questions from inside a task' })
  both(ctx: ElicitContext) {
    return Promise.all([ctx.elicit('name', form('Your name?', 'name')), ctx.confirm('sure', 'Sure?')]);
  }

  @Task({ required: true, deferred: true })
  @Tool({ name: 'test_tool_with_task', description: 'Asks, then becomes a task' })
  async askFirst(ctx: TaskContext) {
    const { content } = await ctx.elicit('user_name', form('Your name?', 'name'));
    await ctx.start();
    return `Hello, ${content?.name}!`;
  }
}
