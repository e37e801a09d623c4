import { Controller, Get, Module } from '@nestjs/common';
import { McpModule, Tool } from 'nest-mcp-kit';
import { serveStdio } from 'nest-mcp-kit/stdio';

@Controller('orders')
class Orders {
  @Get() @Tool() list() {}
}

@Module({ imports: [McpModule.forRoot({ name: 'test', version: '1.0.0' })], controllers: [Orders] })
class AppModule {}

void serveStdio(AppModule, { logger: false });
