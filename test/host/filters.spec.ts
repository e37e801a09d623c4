import {
  Catch,
  ConflictException,
  ForbiddenException,
  Injectable,
  NotFoundException,
  UseFilters,
  UseGuards,
} from '@nestjs/common';
import { APP_FILTER, BaseExceptionFilter } from '@nestjs/core';
import { Arg, Resource, Tool, ToolError } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { TaskClient } from '../tasks/harness.js';

const DETAIL = 'Account 7 belongs to "Ann"';

function missing(): never {
  throw new NotFoundException(DETAIL);
}

@Catch()
class Usual extends BaseExceptionFilter {}

@Catch(NotFoundException, ForbiddenException)
class Hide {
  catch(_error, host) {
    host.switchToHttp().getResponse().status(404).send({ message: 'No.' });
  }
}

@Catch()
class Broken {
  catch() {
    throw new Error('No template.');
  }
}

@Injectable()
@UseFilters(Hide)
class Accounts {
  @Tool({ name: 'method' }) method() {
    missing();
  }
  @Task() @Tool({ name: 'task' }) task() {
    missing();
  }
  @Task() @Tool({ name: 'pipe' }) pipe(@Arg('id', { transform: missing }) _id: string) {}
  @UseGuards({ canActivate: () => Promise.reject(new ForbiddenException(DETAIL)) })
  @Tool({ name: 'guard' })
  guard() {}
  @Resource('accounts://7') resource() {
    missing();
  }
  @Tool({ name: 'shown' }) shown() {
    throw new ConflictException(DETAIL);
  }
  @UseFilters(Broken) @Tool({ name: 'broken' }) broken(@Arg('cents') cents: number) {
    throw cents > 0 ? new ConflictException(DETAIL) : new ToolError('Give an amount.');
  }
}

describe.each(adapters)('exception filters on %s', (adapter) => {
  let app: TestApp;
  beforeAll(async () => {
    const providers = [Accounts, { provide: APP_FILTER, useClass: Usual }];
    app = await startApp({ adapter, providers, imports: [McpTasksModule.forRoot({})] });
  });
  afterAll(() => app.close());

  it('hide a message from a call as they do from a route', async () => {
    const tasks = new TaskClient(app);
    expect((await app.wire.call('method')).text).toBe('No.');
    for (const wire of [app.wire, tasks.wire])
      expect((await wire.call('pipe', { id: '7' })).text).toBe('No.');
    expect((await tasks.resultOf('task')).content[0].text).toBe('No.');
    expect(await app.wire.call('guard')).toMatchObject({ status: 403, error: { message: 'No.' } });
    const { error } = await app.wire.send('resources/read', { uri: 'accounts://7' });
    expect(error.message).not.toContain('Ann');
  });

  it('leave a message that they show', async () => {
    expect((await app.wire.call('shown')).text).toBe(DETAIL);
  });

  it('show the status alone if they fail', async () => {
    expect((await app.wire.call('broken', { cents: 1 })).text).toBe('Conflict');
  });

  it('are not asked about what is written for the model', async () => {
    expect((await app.wire.call('broken', { cents: 0 })).text).toBe('Give an amount.');
    expect((await app.wire.call('broken', {})).text).toMatch(/^Invalid arguments:\ncents/);
  });
});
