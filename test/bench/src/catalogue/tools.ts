// What every server offers: 49 searches, each with a schema of its own, and one order.
export const serverInfo = { name: 'bench', version: '1.0.0' };
export const statuses = ['open', 'paid', 'shipped'] as const;
export const skuPattern = /^[A-Z]{3}-[0-9]{4}$/;

const search = ({ text, status, limit }) => ({ text, status, found: Math.min(limit, 3) });

function placeOrder({ customer, lines }) {
  const total = lines.reduce((sum, line) => sum + line.quantity * line.price, 0);
  return { customer, lines: lines.length, total };
}

export interface BenchTool {
  name: string;
  description: string;
  input: 'search' | 'order';
  run(input: any): object;
}

export const tools: BenchTool[] = [
  ...Array.from({ length: 49 }, (_, index): BenchTool => ({
    name: `search_${index}`,
    description: `Search the orders of region ${index}`,
    input: 'search',
    run: search,
  })),
  { name: 'place_order', description: 'Place an order', input: 'order', run: placeOrder },
];

export const textResult = (value: object) => ({
  content: [{ type: 'text' as const, text: JSON.stringify(value) }],
});
