import { once } from 'node:events';
import { Body, Controller, Injectable, Post, Req, UnauthorizedException, UseGuards } from '@nestjs/common';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { Test } from '@nestjs/testing';
import { IsInt, IsString, Min } from 'class-validator';
import {
  Arg,
  Complete,
  ElicitContext,
  Field,
  McpContext,
  McpError,
  McpModule,
  Prompt,
  Resource,
  Tool,
} from 'nest-mcp-kit';
import { McpTasksModule, Task, TaskContext } from 'nest-mcp-kit/tasks';

export class AmountDto {
  @IsInt() @Min(1) amount: number;
}

class RegionDto {
  @Field({ header: 'Region' }) @IsString() region: string;
}

@Injectable()
export class TokenGuard {
  canActivate(context) {
    const request = context.switchToHttp().getRequest();
    const id = /^Bearer (\w+)$/.exec(request.headers.authorization ?? '')?.[1];
    if (!id) throw new UnauthorizedException('Sign in.');
    request.user = { id };
    return true;
  }
}

class AdminGuard {
  canActivate(context) {
    return context.switchToHttp().getRequest().user?.id === 'admin';
  }
}

@Injectable()
export class Prices {
  of() {
    return 10;
  }
}

@Injectable()
export class Shop {
  constructor(private readonly prices: Prices) {}

  @Tool({ name: 'quote' })
  quote({ amount }: AmountDto, ctx: McpContext) {
    ctx.progress(1, 2, 'Half');
    ctx.log('debug', 'Quoting \u2028 é');
    return { total: amount * this.prices.of() };
  }

  @Tool({ name: 'visitor' })
  visitor(ctx: McpContext) {
    return { user: ctx.user };
  }

  @UseGuards(TokenGuard, AdminGuard)
  @Tool({ name: 'audit' })
  audit(ctx: McpContext) {
    return ctx.principal;
  }

  @Tool({ name: 'locate' })
  locate({ region }: RegionDto) {
    return region;
  }

  @Tool({ name: 'donate' })
  async donate(ctx: ElicitContext) {
    const [gift, named] = await Promise.all([
      ctx.elicit('gift', { message: 'How much?', schema: AmountDto }),
      ctx.confirm('named', 'Show your name?'),
    ]);
    if (gift.action !== 'accept') return gift.action;
    return { ...gift.content, named, sure: await ctx.confirm('sure', `Give ${gift.content.amount}?`) };
  }

  @Tool({ name: 'explore' })
  async explore(ctx: ElicitContext) {
    const page = await ctx.elicit('card', { message: 'Add a card.', url: 'https://shop.example.com/cards' });
    return { page: page.action, roots: await ctx.listRoots('roots') };
  }

  @Task({ deferred: true })
  @Tool({ name: 'report' })
  async report(ctx: TaskContext) {
    await ctx.confirm('begin', 'Begin?');
    await ctx.start();
    return ctx.elicit('pages', { message: 'How many pages?', schema: AmountDto });
  }

  @Task()
  @Tool({ name: 'endless' })
  async endless(ctx: McpContext) {
    await once(ctx.signal, 'abort');
  }

  @Task()
  @Tool({ name: 'broken' })
  broken() {
    throw new McpError(1050, 'Out of paper.');
  }

  @Resource('notes://{id}', { name: 'note' })
  note(@Arg('id') id: string) {
    return `Note ${id}`;
  }

  @Prompt({ name: 'greet' })
  async greet(@Arg('name') name: string, ctx: ElicitContext) {
    return `${(await ctx.confirm('formal', 'Formally?')) ? 'Dear' : 'Hi'} ${name}`;
  }

  @Complete({ resource: 'notes://{id}', argument: 'id' })
  ids(prefix: string) {
    return [`${prefix}1`];
  }

  @Complete({ prompt: 'greet', argument: 'name' })
  names(prefix: string) {
    return [`${prefix}da`];
  }
}

@Controller('tips')
class TipsController {
  @UseGuards(AdminGuard)
  @Tool({ name: 'tip' })
  @Post()
  tip(@Body() { amount }: AmountDto, @Req() request) {
    return { amount, from: request.user.id };
  }
}

export const shopModule = (options = {}, providers: any[] = [Shop, Prices]) =>
  Test.createTestingModule({
    imports: [McpModule.forRoot({ name: 'shop', version: '1', ...options }), McpTasksModule.forRoot()],
    controllers: [TipsController],
    providers,
  });

export const appOn = (adapter, module) =>
  adapter === 'fastify' ? module.createNestApplication(new FastifyAdapter()) : module.createNestApplication();
