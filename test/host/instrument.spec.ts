import { type CanActivate, Injectable, Module, UseGuards, ValidationPipe } from '@nestjs/common';
import { APP_PIPE, NestFactory } from '@nestjs/core';
import { Transform } from 'class-transformer';
import { IsInt } from 'class-validator';
import { McpModule, Tool } from 'nest-mcp-kit';
import { createMcpTestClient } from 'nest-mcp-kit/testing';

// As @nestjs/observe does, which `nest new` sets up: each provider is a proxy whose methods are wrappers.
function instanceDecorator(instance: any) {
  if (typeof instance !== 'object' || !instance || instance instanceof Map) return instance;
  return new Proxy(instance, {
    get(target, key) {
      const value = Reflect.get(target, key);
      if (typeof value !== 'function' || /^class\b/.test(String(value)) || key === 'constructor')
        return value;
      const wrapper = value.bind(target);
      for (const name of Reflect.getMetadataKeys(value))
        Reflect.defineMetadata(name, Reflect.getMetadata(name, value), wrapper);
      return wrapper;
    },
  });
}

class PayDto {
  @Transform(({ value }) => value * 100) @IsInt() amount!: number;
}

@Injectable()
class Closed implements CanActivate {
  canActivate = () => false;
}

@Injectable()
class Bank {
  @Tool({ confirm: true })
  pay({ amount }: PayDto) {
    return amount;
  }

  @UseGuards(Closed)
  @Tool()
  empty() {}
}

@Module({
  imports: [McpModule.forRoot({ name: 'bank', version: '1.0.0' })],
  providers: [Bank, { provide: APP_PIPE, useValue: new ValidationPipe({ transform: true }) }],
})
class AppModule {}

it('serves an app whose providers are instrumented', async () => {
  const stockPipe = jest.spyOn(ValidationPipe.prototype, 'transform');
  const app = await NestFactory.create(AppModule, {
    instrument: { instanceDecorator },
    abortOnError: false,
    logger: false,
  });
  try {
    const client = await createMcpTestClient(app, { answers: { confirm: true } });
    expect((await client.callTool('bank_pay', { amount: 2 })).text).toBe('200');
    expect(stockPipe).not.toHaveBeenCalled();
    await expect(client.callTool('bank_empty', {})).rejects.toMatchObject({ status: 403 });
  } finally {
    await app.close();
  }
});
