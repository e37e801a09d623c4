import { type ExecutionContext, Injectable } from '@nestjs/common';
import { ElicitContext, McpNotifier, Resource, Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import type { KitSetup } from '../back-ends.js';
import { boardUri, callerHeader } from '../catalogue/background.js';
import { question } from '../catalogue/confirmation.js';
import { createDto } from '../catalogue/dtos.js';
import { tools } from '../catalogue/tools.js';
import { start as startKit } from './kit.js';
import type { Adapter } from './nest.js';

class SearchDto extends createDto.search() {}
const [{ run: search }] = tools;

@Injectable()
class BackgroundService {
  constructor(private readonly notifier: McpNotifier) {}

  @Tool({ name: 'search_later', description: 'Search in the background' })
  @Task()
  searchLater(dto: SearchDto) {
    return search(dto);
  }

  @Tool({ name: 'search_if_confirmed', description: 'Ask, then search, in the background' })
  @Task()
  async searchIfConfirmed(dto: SearchDto, context: ElicitContext) {
    return (await context.confirm('confirm', question(dto))) ? search(dto) : { confirmed: false };
  }

  @Resource(boardUri, { description: 'The board of open orders' })
  board() {
    return 'No open orders';
  }

  @Tool({ name: 'touch_board', description: 'Announce a change to the board' })
  async touchBoard() {
    await this.notifier.resourceUpdated(boardUri);
    return 'Announced';
  }
}

const signIn = {
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    request.user = { sub: request.headers[callerHeader] ?? 'bench' };
    return true;
  },
};

/** The 50 tools, with two tasks and a resource to subscribe to. */
export const start = (adapter: Adapter, { imports = [], options }: KitSetup) =>
  startKit(
    adapter,
    { imports: [...imports, McpTasksModule.forRoot()], providers: [BackgroundService] },
    { ...options, guards: [signIn] },
  );
