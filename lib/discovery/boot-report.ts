import { Injectable, Logger } from '@nestjs/common';
import { SchemaError } from '../schema/schema.error.js';

/** A mistake in a declaration, worded as `problem. Fix.` */
export class DeclarationError extends Error {}

/** Gathers every mistake that is seen at boot, so that one start shows them all. */
@Injectable()
export class BootReport {
  private readonly logger = new Logger('McpModule');
  private readonly problems = new Set<string>();

  get hasProblems(): boolean {
    return this.problems.size > 0;
  }

  add(label: string, problem: string): void {
    this.problems.add(`${label}: ${problem}`);
  }

  warn(label: string, warning: string): void {
    this.logger.warn(`${label}: ${warning}`);
  }

  /** Runs one step of the boot, and notes its failure in place of stopping there. */
  async attempt<T>(label: string, step: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      const problems = error instanceof SchemaError ? error.problems : [(error as Error).message];
      for (const problem of problems) this.add(label, problem);
      return undefined;
    }
  }

  assertNoProblems(heading: string): void {
    if (!this.hasProblems) return;
    const list = [...this.problems].map((problem) => `\n  - ${problem}`).join('');
    this.problems.clear();
    throw new Error(`${heading}:${list}`);
  }
}
