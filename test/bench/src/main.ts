import { runCheck } from './check.js';
import { requireWrk } from './load.js';
import { measure } from './measure.js';
import { type Options, parseOptions } from './options.js';
import { writeCheck, writeFigures } from './report/docs.js';
import { type Figures, summarise } from './report/figures.js';
import { renderCheck, renderTables } from './report/tables.js';
import { loadWorkload } from './workload.js';

async function timeWorkloads(options: Options, args: string[]) {
  const results: Figures[] = [];
  for (const name of options.workloads) {
    const workload = await loadWorkload(name);
    console.error(`Measuring ${name}: ${workload.description}`);
    results.push(summarise(await measure(workload, options)));
  }

  console.log(`\n${await renderTables(results)}`);
  if (options.write) await writeFigures(results, options, args);
}

export async function main(args: string[], installLibrary: () => void) {
  const options = parseOptions(args);
  const timing = options.workloads.length > 0;
  if (timing) requireWrk();
  if (options.build) installLibrary();

  if (timing) await timeWorkloads(options, args);
  for (const name of options.checks) {
    const result = await runCheck(name, options);
    const table = await renderCheck(result);
    console.log(`\n${table}`);
    if (options.write) await writeCheck(result, table, args);
  }
}
