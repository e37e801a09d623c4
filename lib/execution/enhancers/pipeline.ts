import { AsyncResource } from 'node:async_hooks';
import { type CanActivate, ForbiddenException, type NestInterceptor, type Type } from '@nestjs/common';
import { defer, from, isObservable, lastValueFrom, mergeAll, type Observable } from 'rxjs';
import type { Method } from '../../discovery/declaration.js';
import type { Dependency } from '../nest/dependency.js';
import { CallExecutionContext, type Target } from './call.execution-context.js';
import type { Call } from '../call/call.js';
import { toRefusal } from '../failures.js';
import { mirrorArguments } from './mirror-arguments.js';
import { Rewrites } from './rewrites.js';

/** The last value of an observable, or any other value as it is. */
export function settle(value: unknown): unknown {
  return isObservable(value) ? lastValueFrom(value, { defaultValue: undefined }) : value;
}

/** The guards and interceptors of one target, run as Nest runs them for a route. */
export class Pipeline implements Target {
  constructor(
    readonly type: Type,
    readonly method: Method,
    readonly guards: readonly Dependency<CanActivate>[],
    readonly interceptors: readonly Dependency<NestInterceptor>[],
  ) {}

  /** Throws an `McpError` with the guard's HTTP status if one denies. */
  async authorize(call: Call, guards = this.guards): Promise<void> {
    if (guards.length === 0) return;
    const context = new CallExecutionContext(call, this);
    try {
      mirrorArguments(call);
      const rewrites = Rewrites.watch(call);
      for (const dependency of guards) {
        const guard = (dependency.scoped ? await dependency.resolve(call) : dependency.sample) as CanActivate;
        const verdict = guard.canActivate(context);
        if (verdict !== true && !(await settle(await verdict)))
          throw new ForbiddenException('Forbidden resource');
        rewrites?.adopt();
      }
    } catch (error) {
      throw toRefusal(error, call);
    }
    // A store that a guard entered after an `await` here would not reach the caller's continuation.
    call.guardScope = new AsyncResource('McpGuards');
  }

  intercept(call: Call, work: () => Promise<unknown>): Promise<unknown> {
    const { guardScope } = call;
    return guardScope
      ? guardScope.runInAsyncScope(() => this.runInterceptors(call, work))
      : this.runInterceptors(call, work);
  }

  private runInterceptors(call: Call, work: () => Promise<unknown>): Promise<unknown> {
    if (this.interceptors.length === 0) return work();
    const context = new CallExecutionContext(call, this);
    if (this.guards.length === 0) mirrorArguments(call);
    const rewrites = Rewrites.watch(call);
    const enter = async (index: number): Promise<Observable<unknown>> => {
      if (index > 0) rewrites?.adopt();
      const dependency = this.interceptors[index];
      if (!dependency) return from(work());
      // Bound when `handle` is called, so that an interceptor's async-local store reaches the handler.
      const handle = (): Observable<unknown> => {
        const scope = new AsyncResource('McpInterceptor');
        return defer(() => scope.runInAsyncScope(() => enter(index + 1))).pipe(mergeAll());
      };
      return (await dependency.resolve(call)).intercept(context, { handle });
    };
    return lastValueFrom(from(enter(0)).pipe(mergeAll()), { defaultValue: undefined });
  }
}
