import { type CanActivate, HttpException, Injectable, type Type } from '@nestjs/common';
import { McpConfig } from '../../config/mcp.config.js';
import { BootReport } from '../../discovery/boot-report.js';
import { CallExecutionContext } from '../../execution/enhancers/call.execution-context.js';
import type { Entry } from '../../execution/entry.interface.js';
import { toRefusal } from '../../execution/failures.js';
import type { Dependency } from '../../execution/nest/dependency.js';
import { NestContainer } from '../../execution/nest/nest-container.js';
import { settle } from '../../execution/enhancers/pipeline.js';
import { McpError } from '../../protocol/mcp.error.js';
import { cached } from '../../schema/values.js';
import { McpRegistry } from '../mcp.registry.js';
import type { ListProbes } from './list-probes.js';

type Guard = Dependency<CanActivate>;

/** Anything else says nothing about the caller's rights, and a list that left the entry out would be wrong. */
function isDenial(error: unknown): boolean {
  const status =
    error instanceof HttpException ? error.getStatus() : error instanceof McpError && error.status;
  return status !== false && status >= 400 && status < 500 && status !== 429;
}

/** Asks the guards of the `listGuards` option about one entry at a time. */
@Injectable()
export class ListGuards {
  private readonly types: readonly Type<CanActivate>[];
  private readonly byEntry = new WeakMap<Entry, Guard[]>();
  private readonly standIns = new Set<unknown>();

  constructor(
    { options }: McpConfig,
    private readonly container: NestContainer,
    private readonly report: BootReport,
  ) {
    this.types = options.listGuards ?? [];
  }

  get inUse(): boolean {
    return this.types.length > 0;
  }

  /** Hiding an entry protects nothing, so a list guard must be one that guards calls too. */
  prepare(entries: readonly Entry[], serverGuards: readonly Guard[]): void {
    const guards = [...serverGuards, ...entries.flatMap(({ handler }) => handler.ownGuards)];
    for (const type of this.types) {
      if (typeof type !== 'function') {
        this.report.add(
          'McpModule',
          '"listGuards" holds something that is no class. Name each guard by its class.',
        );
        continue;
      }
      // What a factory, an alias or a test's `overrideGuard` put in the class's place.
      const standIns = this.container.instancesOf(type);
      for (const standIn of standIns) this.standIns.add(standIn);
      if (guards.some(({ sample }) => sample instanceof type || standIns.includes(sample))) continue;
      // It may guard entries that are added later.
      if (this.container.isInjected((token) => token === McpRegistry)) continue;
      this.report.add(
        'McpModule',
        `${type.name} in listGuards guards nothing. Make it global, or add it to "guards" or @UseGuards.`,
      );
    }
  }

  /** A promise only if a guard has to be waited for. */
  allow(probes: ListProbes, entry: Entry): boolean | Promise<boolean> {
    const guards = cached(this.byEntry, entry, () =>
      entry.handler.pipeline.guards.filter(
        ({ sample }) => this.standIns.has(sample) || this.types.some((type) => sample instanceof type),
      ),
    );
    if (guards.length === 0) return true;
    const probe = probes.for(entry);
    const refuse = (error: unknown): false => {
      if (isDenial(error)) return false;
      throw toRefusal(error, probe);
    };
    try {
      const verdict = ask(guards, new CallExecutionContext(probe, entry.handler.pipeline));
      return typeof verdict === 'boolean' ? verdict : verdict.catch(refuse);
    } catch (error) {
      return refuse(error);
    }
  }
}

function ask(guards: readonly Guard[], context: CallExecutionContext, index = 0): boolean | Promise<boolean> {
  const guard = guards[index];
  if (!guard) return true;
  const verdict = guard.scoped
    ? Promise.resolve(guard.resolve(context.call)).then((instance) => instance.canActivate(context))
    : (guard.sample as CanActivate).canActivate(context);
  if (typeof verdict === 'boolean') return verdict && ask(guards, context, index + 1);
  return Promise.resolve(verdict)
    .then(settle)
    .then((allowed) => Boolean(allowed) && ask(guards, context, index + 1));
}
