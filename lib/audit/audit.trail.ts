import { randomUUID } from 'node:crypto';
import { inspect } from 'node:util';
import { Logger, type OnModuleInit, type Provider } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import type { InstanceWrapper } from '@nestjs/core/injector/instance-wrapper.js';
import type { McpConfig } from '../config/mcp.config.js';
import type { Call } from '../execution/call/call.js';
import { conceal } from '../execution/failures.js';
import { inTime } from '../execution/store-deadline.js';
import { RawJson } from '../protocol/json.js';
import type { Result } from '../protocol/protocol.types.js';
import { McpExtension, type McpExtensionHooks } from '../server/extensions/extension.decorator.js';
import { CredentialFilter } from './credential.filter.js';
import { type McpAuditEvent, McpAuditor, type McpCapture } from './mcp.auditor.js';
import { type Ending, requestFacts } from './request-facts.js';

export type AuditFacts = Omit<McpAuditEvent, 'id' | 'time' | 'server'>;

/** Gives the app's auditor an event for each request, and those that other extensions report. */
@McpExtension('nest-mcp-kit/audit', { settings: false, observer: true })
export class AuditTrail implements McpExtensionHooks, OnModuleInit {
  private readonly logger = new Logger('McpAuditor');
  private readonly pending = new Set<Promise<void>>();

  /** Takes the provider, since its instance may not be built yet. */
  constructor(private readonly auditor: InstanceWrapper<McpAuditor>) {}

  get capture(): McpCapture {
    return this.auditor.instance.capture ?? {};
  }

  onModuleInit(): void {
    const { auditor } = this;
    if (!auditor.isDependencyTreeStatic() || auditor.isTransient)
      throw new Error('McpAuditor: it must be a singleton, since events outlive requests. Remove its scope.');
    if (typeof auditor.instance?.record !== 'function')
      throw new Error('McpAuditor: the provider has no record(event) method. Add one.');
  }

  async aroundRequest(call: Call, next: () => Promise<Result>): Promise<Result> {
    // A run is one attempt at a task. The task reports its own end, which may come with no run at all.
    if (call.exchange.transport === 'background') return next();
    const startedAt = performance.now();
    // Before the guards, which may take a credential off the request or change the arguments.
    const filter = new CredentialFilter(call.request);
    const args = this.capture.arguments ? new RawJson(filter.redactArguments(call.params)) : undefined;
    const report = (ending: Ending): void =>
      this.record(call.server, () => ({
        ...requestFacts(call, ending, filter, this.capture),
        durationMs: Math.round((performance.now() - startedAt) * 100) / 100,
        arguments: args,
      }));
    call.notes ??= {};
    try {
      const result = await next();
      report({ result });
      return result;
    } catch (error) {
      report({ error });
      throw error;
    }
  }

  /** Never throws, and does not wait for the auditor. */
  record({ info, limits }: McpConfig, facts: () => AuditFacts): void {
    try {
      const event = { id: randomUUID(), time: new Date().toISOString(), server: info.name, ...facts() };
      // A copy, with no undefined fields, that shares nothing with the call.
      const delivery = this.deliver(
        JSON.parse(JSON.stringify(event)) as McpAuditEvent,
        limits.storeTimeoutMs,
      );
      this.pending.add(delivery);
      void delivery.then(() => this.pending.delete(delivery));
    } catch (error) {
      conceal(error, undefined);
    }
  }

  async onDrain(): Promise<void> {
    await Promise.all(this.pending);
  }

  private async deliver(event: McpAuditEvent, timeoutMs: number): Promise<void> {
    // Logs have other readers than the audit store, so they get no captured values.
    const { arguments: _arguments, result: _result, ...facts } = event;
    try {
      await inTime(Promise.resolve(this.auditor.instance.record(event)), timeoutMs, 'The auditor');
    } catch (error) {
      const reason = JSON.stringify(error instanceof Error ? error.message : inspect(error));
      const logged = { ...facts, error: facts.error && { ...facts.error, message: undefined } };
      this.logger.error(`An event may not have been recorded: ${reason} ${JSON.stringify(logged)}`);
    }
  }
}

/** Null in an app with no auditor, which then has no hook on its requests. */
export const auditTrail: Provider = {
  provide: AuditTrail,
  inject: [ModulesContainer],
  useFactory: (modules: ModulesContainer): AuditTrail | null => {
    const [auditor, ...more] = [...modules.values()].flatMap(
      ({ providers }) => providers.get(McpAuditor) ?? [],
    );
    if (more.length > 0) throw new Error('McpAuditor is provided by several modules. Keep one of them.');
    return auditor ? new AuditTrail(auditor as InstanceWrapper<McpAuditor>) : null;
  },
};
