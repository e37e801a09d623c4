import 'reflect-metadata';
import { Controller, Get, Injectable } from '@nestjs/common';
import { Arg, ElicitContext, Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { startApp } from '../support/app.js';
import { announce } from '../support/instance.js';
import { Imports } from './imports.js';

const ESSAY = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] } as const;

@Injectable()
class Hungry {
  @Tool({ name: 'fill' })
  fill(@Arg('size') size: number) {
    return 'x'.repeat(size);
  }

  @Tool({ name: 'interview' })
  async interview(ctx: ElicitContext) {
    for (let n = 0; ; n++) await ctx.elicit(`q${n}`, { message: 'And then?', schema: ESSAY });
  }

  @Tool({ name: 'keyed', idempotencyKey: 'key' })
  keyed(@Arg('key') _key: string, @Arg('text') text: string) {
    return text;
  }

  @Task()
  @Tool({ name: 'endless' })
  endless() {
    return new Promise(() => {});
  }

  @Task()
  @Tool({ name: 'export' })
  export(@Arg('text') text: string) {
    return text;
  }
}

/** The most CPU time, in ms, that the process has spent between two turns of its event loop since the last look. */
@Controller('stall')
class StallController {
  private longest = 0;

  constructor() {
    let last = process.cpuUsage();
    setInterval(() => {
      const { user, system } = process.cpuUsage(last);
      this.longest = Math.max(this.longest, (user + system) / 1000);
      last = process.cpuUsage();
    }, 5);
  }

  @Get()
  take() {
    const { longest } = this;
    this.longest = 0;
    return Math.round(longest);
  }
}

void startApp({
  mcp: { limits: JSON.parse(process.env.LIMITS ?? '{}') },
  configure(app) {
    app.useLogger(console);
    // A busy client would reuse a connection just as it is closed.
    app.getHttpServer().keepAliveTimeout = 0;
  },
  imports: [McpTasksModule.forRoot({})],
  controllers: [StallController],
  providers: [Imports, Hungry],
}).then(announce);
