import type { CallCase } from '../verify-call.js';
import { smallCall } from '../workloads/small.js';
import { rowsOf } from './kinds.js';

const search = { text: ' blue kettle ', status: 'paid', limit: 20 };
const listOf = <T>(length: number, item: (index: number) => T) =>
  Array.from({ length }, (_, index) => item(index));

/** A call to a kind's tool of that index. */
export const smallCalls = {
  search: (index: number): CallCase => ({ ...smallCall, name: `search_${index}` }),
  raw: (index: number): CallCase => ({ ...smallCall, name: `raw_${index}` }),
  ruled: (index: number): CallCase => ({
    name: `ruled_${index}`,
    input: search,
    output: smallCall.output,
    violations: [{ status: 'lost' }, { limit: 101 }],
  }),
};

function batchCall(name: string, count: number): CallCase {
  const searches = listOf(count, (index) => ({ ...search, text: `kettle ${index}` }));
  return {
    name,
    input: { searches },
    output: { searches: count },
    violations: [searches[0], { ...search, status: 'lost' }].map((last) => ({
      searches: searches.with(-1, last),
    })),
  };
}

/** A call whose arguments or result hold that many items. */
export const sizedCalls = {
  order(count: number): CallCase {
    const line = { sku: 'SKU-1000', quantity: 2, price: 2.5 };
    const lines = listOf(count, () => line);
    return {
      name: 'order_0',
      input: { customer: 'c-1042', lines },
      output: { customer: 'c-1042', lines: count, total: count * 5 },
      violations: [{ lines: lines.with(-1, { ...line, quantity: 0 }) }],
    };
  },
  batch: (count: number) => batchCall('batch_0', count),
  rawBatch: (count: number) => batchCall('rawBatch_0', count),
  rows: (count: number): CallCase => ({
    name: 'rows_0',
    input: { count },
    output: { rows: rowsOf(count) },
    violations: [],
  }),
  report: (count: number): CallCase => ({
    name: 'report_0',
    input: { count },
    output: { rows: rowsOf(count).map(({ sku, price }) => ({ sku, price })) },
    violations: [],
  }),
};
