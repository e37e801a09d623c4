import { Injectable } from '@nestjs/common';
import { BootReport } from '../discovery/boot-report.js';
import type { Declaration } from '../discovery/declaration.js';
import { defaultName } from '../discovery/default-name.js';
import { MemoryRequestStateStore } from '../elicitation/store/memory-request-state.store.js';
import { RequestStateStore } from '../elicitation/store/request-state.store.js';
import type { Invocation } from '../execution/entry.interface.js';
import { HandlerFactory } from '../execution/handler.factory.js';
import { Section } from '../execution/section.js';
import { quote } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import { objectParam, stringParam } from '../protocol/params.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import { HINTS } from '../routes/route-address.js';
import { RouteTools } from '../routes/route-tools.js';
import { SchemaCompiler } from '../schema/schema-compiler.js';
import { adopt } from './adoption.js';
import { confirmationGate } from './confirmation.js';
import type { ToolOptions } from './tool.decorator.js';
import { ToolEntry } from './tool.entry.js';

@Injectable()
export class ToolsFeature {
  readonly section = new Section<ToolEntry>('tools');

  constructor(
    private readonly handlers: HandlerFactory,
    private readonly schemas: SchemaCompiler,
    private readonly routes: RouteTools,
    private readonly report: BootReport,
    private readonly store: RequestStateStore,
  ) {}

  async add(declaration: Declaration<ToolOptions>): Promise<ToolEntry> {
    const { label, options } = declaration;
    const name = options.name ?? defaultName(declaration);
    this.checkName(label, name);
    if (options.idempotencyKey !== undefined) this.checkStore(label);
    const output = await this.report.attempt(
      label,
      () => options.output && this.schemas.output(options.output),
    );
    const address = this.routes.addressOf(declaration);
    const handler = await this.handlers.create(declaration, {
      pathVariables: address?.variables,
      input: options.input,
      gate: confirmationGate(name, options),
      adopt: output && ((returned, call) => adopt(output, returned, call)),
    });
    return this.section.add(
      new ToolEntry(
        name,
        options,
        handler,
        output,
        address && { hints: HINTS[address.verb], entrance: this.routes.entranceOf(address, handler) },
      ),
    );
  }

  locate(params: JsonObject): Invocation {
    const name = stringParam(params, 'name');
    const entry = this.section.get(name);
    if (!entry) throw McpError.invalidParams(`Unknown tool: ${quote(name)}`);
    return { entry, args: objectParam(params, 'arguments') };
  }

  /** A lost chain is refused, but a lost key looks like a new one. A store that the app provides comes as a proxy, and passes. */
  private checkStore(label: string): void {
    if (process.env.NODE_ENV !== 'production' || !(this.store instanceof MemoryRequestStateStore)) return;
    this.report.add(
      label,
      'its idempotency keys are in memory, so a retry on another instance or after a restart would run it again. Import McpRedisModule, or accept that by providing MemoryRequestStateStore as RequestStateStore.',
    );
  }

  private checkName(label: string, name: string): void {
    if (!/^[\w.-]{1,128}$/.test(name)) {
      this.report.add(label, `"${name}" is not a valid tool name. Use 1 to 128 letters, digits, _ and -.`);
    } else if (name.includes('.') || name.length > 60) {
      this.report.warn(label, `some hosts reject "${name}". Use at most 60 characters and no dots.`);
    }
  }
}
