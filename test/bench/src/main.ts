import { requireWrk } from './load.js';
import { measure, type WorkloadResult } from './measure.js';
import { parseOptions } from './options.js';
import { writeDocs } from './report/docs.js';
import { renderTables } from './report/tables.js';
import { loadWorkload } from './workload.js';

export async function main(args: string[], installLibrary: () => void) {
  const options = parseOptions(args);
  requireWrk();
  if (options.build && options.servers.some(({ role }) => role === 'kit')) installLibrary();

  const results: WorkloadResult[] = [];
  for (const name of options.workloads) {
    const workload = await loadWorkload(name);
    console.error(`Measuring ${name}: ${workload.description}`);
    results.push(await measure(workload, options));
  }

  const tables = await renderTables(results);
  console.log(`\n${tables}`);
  if (options.write) await writeDocs(results, tables, options, args);
}
