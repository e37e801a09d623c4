import { BootReport } from '../discovery/boot-report.js';

/** Stops the boot with all of a module's problems at once, each worded as `problem. Fix.` */
export function assertValidOptions(module: string, problems: Iterable<string>): void {
  const report = new BootReport();
  for (const problem of problems) report.add(module, problem);
  report.assertNoProblems(`${module} cannot start`);
}
