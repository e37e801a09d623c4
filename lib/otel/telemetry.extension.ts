import type { OnApplicationBootstrap } from '@nestjs/common';
import type * as OpenTelemetry from '@opentelemetry/api';
import type { Attributes, Context, Histogram, Link, Span, TextMapGetter, Tracer } from '@opentelemetry/api';
import {
  type Call,
  CredentialFilter,
  foreseeError,
  isRecord,
  type McpServers,
  type Result,
} from '../extension/index.js';
import { type JsonObject, type McpCapture, McpExtension, type McpExtensionHooks } from '../index.js';
import { detailsOf, operationOf } from './operation.js';

const SCOPE = 'nest-mcp-kit';
const BUCKETS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];

/** `_meta` is a client's JSON, and propagators expect strings. */
const metaGetter: TextMapGetter<JsonObject> = {
  keys: (meta) => Object.keys(meta),
  get: (meta, key) => (typeof meta[key] === 'string' ? meta[key] : undefined),
};

const isBackground = ({ exchange }: Call): boolean => exchange.transport === 'background';

/** A span for each request and each run of a task, and the duration of each request. */
@McpExtension('nest-mcp-kit/telemetry', { settings: false, observer: true })
export class TelemetryExtension implements McpExtensionHooks, OnApplicationBootstrap {
  private readonly tracer: Tracer;
  private duration?: Histogram;

  constructor(
    private readonly api: typeof OpenTelemetry,
    private readonly servers: McpServers,
    private readonly capture: McpCapture,
  ) {
    this.tracer = api.trace.getTracer(SCOPE);
  }

  /** Unlike a tracer, a meter stays idle if it was made before the SDK started, which a module may do in its init. */
  onApplicationBootstrap(): void {
    this.duration = this.api.metrics.getMeter(SCOPE).createHistogram('mcp.server.operation.duration', {
      description: 'The time from receiving an MCP request until its result is ready.',
      unit: 's',
      advice: { explicitBucketBoundaries: BUCKETS },
    });
  }

  async aroundRequest(call: Call, next: () => Promise<Result>): Promise<Result> {
    // Part of the request that caused it.
    if (call.derived) return next();
    const startedAt = performance.now();
    const server = this.servers.get(call.server.info.name);
    const filter = new CredentialFilter(call.request);
    let operation = operationOf(call, server);
    const { span, context } = this.start(call, operation.name, {
      ...operation.attributes,
      ...detailsOf(call, filter),
    });
    const capture = call.method === 'tools/call' && span.isRecording() ? this.capture : {};
    if (capture.arguments)
      span.setAttribute('gen_ai.tool.call.arguments', filter.redactArguments(call.params));

    let failure: Attributes | undefined;
    let message: string | undefined;
    try {
      const result = await this.api.context.with(context, next);
      if (result.isError === true)
        failure = { 'error.type': isBackground(call) && call.signal.aborted ? 'cancelled' : 'tool_error' };
      else if (capture.results && (result.resultType ?? 'complete') === 'complete')
        span.setAttribute('gen_ai.tool.call.result', filter.redact(result));
      return result;
    } catch (thrown) {
      const error = foreseeError(thrown);
      failure = { 'error.type': String(error.code), 'rpc.response.status_code': String(error.code) };
      // The message may quote arguments.
      if (this.capture.results) message = filter.label(error.message);
      throw thrown;
    } finally {
      // An extension's method is known only once the request has reached it.
      if (call.entry?.key === call.method) operation = operationOf(call, server);
      const attributes = { ...operation.attributes, ...failure };
      if (failure) span.setStatus({ code: this.api.SpanStatusCode.ERROR, message });
      span.updateName(operation.name).setAttributes(attributes).end();
      if (!isBackground(call))
        this.duration?.record((performance.now() - startedAt) / 1000, attributes, context);
    }
  }

  private start(call: Call, name: string, attributes: Attributes): { span: Span; context: Context } {
    const { context: contexts, propagation, trace, ROOT_CONTEXT, SpanKind } = this.api;
    // A worker may have been woken from within someone else's request.
    const ambient = isBackground(call) ? ROOT_CONTEXT : contexts.active();
    const { _meta } = call.params;
    const parent = isRecord(_meta) ? propagation.extract(ambient, _meta, metaGetter) : ambient;
    const transport = trace.getSpanContext(ambient);
    const links: Link[] =
      transport && transport !== trace.getSpanContext(parent) ? [{ context: transport }] : [];
    const kind = isBackground(call) ? SpanKind.CONSUMER : SpanKind.SERVER;
    const span = this.tracer.startSpan(name, { kind, attributes, links }, parent);
    const context = trace.setSpan(parent, span);
    const carrier: Record<string, string> = {};
    propagation.inject(context, carrier);
    if (Object.keys(carrier).length > 0) call.traceContext = carrier;
    return { span, context };
  }
}
