import { once } from 'node:events';
import {
  type CanActivate,
  type ExecutionContext,
  Injectable,
  Module,
  NotFoundException,
  UseGuards,
} from '@nestjs/common';
import { IsInt, IsString, Min } from 'class-validator';
import {
  Arg,
  Complete,
  ElicitContext,
  McpContext,
  McpModule,
  McpNotifier,
  McpRegistry,
  Prompt,
  Resource,
  Tool,
} from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';

class LineDto {
  @IsString() sku!: string;
  @IsInt() @Min(1) quantity!: number;
}

class AddressDto {
  @IsString() city!: string;
}

const only = (name: string): CanActivate => ({
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    request.user = { id: request.headers.authorization?.replace('Bearer ', '') };
    return request.user.id === name;
  },
});

@Injectable()
class Shop {
  private readonly effects: string[] = [];

  constructor(
    private readonly registry: McpRegistry,
    private readonly notifier: McpNotifier,
  ) {}

  /** How a test sees what ran, in this process or in a child. */
  @Tool({ name: 'take_effects' })
  takeEffects() {
    return { effects: this.effects.splice(0) };
  }

  @Tool({ name: 'version' })
  version({ call }: McpContext) {
    return call?.meta.protocolVersion;
  }

  @Tool({ name: 'add_line', description: 'Adds a line', output: LineDto })
  addLine(line: LineDto) {
    this.effects.push('added');
    return { ...line, margin: 3 };
  }

  @Tool({ name: 'list_lines', output: [LineDto] })
  listLines() {
    return [{ sku: 'tea', quantity: 1, margin: 3 }];
  }

  @Tool({ name: 'missing' })
  missing() {
    throw new NotFoundException('No such order.');
  }

  @Tool({ name: 'crash' })
  crash() {
    throw new Error('password=hunter2');
  }

  @UseGuards(only('ann'))
  @Tool({ name: 'whoami' })
  whoami({ principal }: McpContext) {
    return principal;
  }

  @UseGuards(only('admin'))
  @Tool({ name: 'wipe' })
  @Resource('shop://books')
  @Prompt({ name: 'audit' })
  restricted() {
    this.effects.push('trespassed');
    return 'secret';
  }

  @Resource('shop://hours', { mimeType: 'text/plain' })
  hours() {
    return '9 to 5';
  }

  @Resource('shop://logo', { mimeType: 'image/png' })
  logo() {
    return Buffer.from([0, 255]);
  }

  @Resource('orders://{id}')
  order(@Arg('id') id: string) {
    return id === 'none' ? undefined : { id };
  }

  @Prompt({ name: 'greet' })
  greet(@Arg('name') name: string) {
    return `Hello ${name}`;
  }

  @Complete({ prompt: 'greet', argument: 'name' })
  @Complete({ resource: 'orders://{id}', argument: 'id' })
  suggest(typed: string) {
    return [`${typed}1`, `${typed}2`];
  }

  /** Runs until it is cancelled, so that no result can overtake its progress. */
  @Tool({ name: 'watch' })
  async watch(context: McpContext) {
    context.progress(1, 2, 'Half');
    context.progress(2, 2, 'All');
    await once(context.signal, 'abort');
    this.effects.push('aborted');
  }

  @Tool({ name: 'log' })
  log(context: McpContext) {
    context.log('info', 'Routine');
    context.log('error', 'Out of tea');
  }

  @Tool({ name: 'extend' })
  async extend(@Arg('name') name: string) {
    await this.registry.addTool({ name }, () => 'New');
    await this.registry.addPrompt({ name }, () => 'New');
    await this.registry.addResource({ uri: `shop://${name}`, name }, () => 'New');
  }

  @Tool({ name: 'touch' })
  async touch(@Arg('uri') uri: string) {
    await this.notifier.resourceUpdated(uri);
  }

  @Tool({ name: 'refund', confirm: 'Refund the order?' })
  refund() {
    this.effects.push('refunded');
    return 'Refunded';
  }

  @Tool({ name: 'checkout' })
  async checkout(context: ElicitContext) {
    const { content } = await context.elicit('address', { message: 'Where to?', schema: AddressDto });
    await context.once('reserve', () => void this.effects.push('reserved'));
    if (!(await context.confirm('pay', `Pay for delivery to ${content?.city}?`))) return 'Not paid';
    await context.once('charge', () => void this.effects.push('charged'));
    context.onCommit(() => this.effects.push('mailed'));
    return `On its way to ${content?.city}`;
  }

  @Tool({ name: 'link_card' })
  async linkCard(context: ElicitContext) {
    return (await context.elicit('card', { message: 'Add a card', url: 'https://shop.example/card' })).action;
  }

  @Tool({ name: 'slogan' })
  async slogan(context: ElicitContext) {
    const messages = [{ role: 'user' as const, content: { type: 'text' as const, text: 'tea' } }];
    return { slogan: (await context.sample('slogan', { messages, maxTokens: 10 })).content };
  }

  @Tool({ name: 'roots' })
  async roots(context: ElicitContext) {
    return { roots: await context.listRoots('roots') };
  }

  @Task()
  @Tool({ name: 'export' })
  export() {
    this.effects.push('export');
    return 'Exported';
  }

  @Task({ required: true })
  @Tool({ name: 'reindex' })
  reindex() {
    this.effects.push('reindex');
    return 'Reindexed';
  }
}

@Module({
  imports: [McpModule.forRoot({ name: 'shop', version: '1.2.3' }), McpTasksModule.forRoot()],
  providers: [Shop],
})
export class ShopModule {}
