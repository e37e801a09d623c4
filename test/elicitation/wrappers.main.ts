import { Injectable } from '@nestjs/common';
import { ElicitContext, Tool } from 'nest-mcp-kit';
import { startApp } from '../support/app.js';
import { announce } from '../support/instance.js';

@Injectable()
class Desk {
  @Tool({ name: 'both' }) async both(ctx: ElicitContext) {
    const ask = async (key: string) => String(await ctx.confirm(key, `${key}?`));
    const [first, second] = [ask('first'), ask('second')];
    return `${await first} ${await second}`;
  }
  @Tool({ name: 'bug' }) bug() {
    void Promise.reject(new Error("The app's own bug."));
  }
}

void startApp({ providers: [Desk] }).then(announce);
