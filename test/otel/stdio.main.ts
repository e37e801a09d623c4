import 'reflect-metadata';
import { Module } from '@nestjs/common';
import { McpModule, Tool } from 'nest-mcp-kit';
import { McpTelemetryModule } from 'nest-mcp-kit/otel';
import { serveStdio } from 'nest-mcp-kit/stdio';
import { Bank, Recorder } from '../audit/bank.js';
import { startSdk } from './sdk.js';

const sdk = startSdk();
const audit = new Recorder();

class Probe {
  @Tool({ name: 'recorded', description: 'What this process has recorded of "pay"' })
  recorded() {
    const span = sdk.spans().find(({ name }) => name === 'tools/call pay')!;
    const event = audit.events.find(({ name }) => name === 'pay');
    return { attributes: span.attributes, parent: span.parentSpanContext?.spanId, event };
  }
}

@Module({
  imports: [McpModule.forRoot({ name: 'bank', version: '1' }), McpTelemetryModule.forRoot()],
  providers: [Bank, Probe, audit.provider],
})
class AppModule {}

void serveStdio(AppModule, { principal: 'alice' });
