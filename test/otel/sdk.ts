import { metrics, trace } from '@opentelemetry/api';
import { AggregationTemporality, MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';

export const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
export const PARENT_ID = '00f067aa0ba902b7';
export const traceparent = `00-${TRACE_ID}-${PARENT_ID}-01`;

class Reader extends MetricReader {
  protected async onForceFlush() {}
  protected async onShutdown() {}
}

/** Registers the real SDK, with exporters that a test can read. */
export function startSdk() {
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  const reader = new Reader({ aggregationTemporalitySelector: () => AggregationTemporality.DELTA });
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  /** What was recorded since the last call. */
  const histogram = async (): Promise<any> =>
    (await reader.collect()).resourceMetrics.scopeMetrics[0]?.metrics[0];
  return {
    tracer: trace.getTracer('test'),
    spans: () => exporter.getFinishedSpans(),
    histogram,
    async reset() {
      exporter.reset();
      await histogram();
    },
  };
}
