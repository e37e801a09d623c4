import { Injectable } from '@nestjs/common';
import type { InstanceWrapper } from '@nestjs/core/injector/instance-wrapper.js';
import { BootReport } from '../../discovery/boot-report.js';
import type { Call } from '../../execution/call/call.js';
import { conceal } from '../../execution/failures.js';
import type { McpError } from '../../protocol/mcp.error.js';
import type { JsonObject, Result } from '../../protocol/protocol.types.js';
import { EXTENSION, type ExtensionMark, type McpExtensionHooks } from './extension.decorator.js';

type Work = (call: Call) => Promise<Result>;
type AroundHook = 'aroundRequest' | 'aroundToolCall';

const EXTENSION_ID = /^[a-z]([a-z\d-]*[a-z\d])?(\.[a-z]([a-z\d-]*[a-z\d])?)*\/[a-z\d]([\w.-]*[a-z\d])?$/i;
const HOOKS = [
  'onEntry',
  'aroundHttp',
  'aroundRequest',
  'authorize',
  'isListed',
  'aroundToolCall',
  'onListen',
  'onDrain',
];

export const extensionMarkOf = (type: unknown): ExtensionMark | undefined =>
  typeof type === 'function'
    ? (Reflect.getMetadata(EXTENSION, type) as ExtensionMark | undefined)
    : undefined;

export const isExtension = ({ instance }: InstanceWrapper): boolean =>
  extensionMarkOf((instance as object | undefined)?.constructor) !== undefined;

const isObserver = (extension: object): boolean => extensionMarkOf(extension.constructor)?.observer === true;

/** What decides who gets in comes before what could act on a request. */
const depthOf = (extension: McpExtensionHooks): number =>
  isObserver(extension) ? 0 : extension.aroundHttp ? 1 : 2;

function nest(extensions: readonly McpExtensionHooks[], hook: AroundHook, work: Work): Work {
  return extensions.reduceRight<Work>((next, extension) => {
    const around = extension[hook]?.bind(extension);
    return around ? async (call) => around(call, () => next(call)) : next;
  }, work);
}

/** One that fails must not cut the shutdown short. */
async function drainOne(extension: McpExtensionHooks): Promise<void> {
  try {
    await extension.onDrain?.();
  } catch (error) {
    conceal(error, undefined);
  }
}

/** Observers go last, when the requests and the other extensions have given them all there is to report. */
export async function drainExtensions(
  all: readonly McpExtensionHooks[],
  requests: Promise<unknown>,
): Promise<void> {
  await Promise.all([requests, ...all.filter((extension) => !isObserver(extension)).map(drainOne)]);
  await Promise.all(all.filter(isObserver).map(drainOne));
}

/** The extensions of one server. */
@Injectable()
export class Extensions {
  readonly all: McpExtensionHooks[] = [];
  aroundHttp: Required<McpExtensionHooks>['aroundHttp'][] = [];
  /** The transports' requests that observers have seen, where there is an observer. */
  observed?: WeakSet<object>;
  readonly advertised: Record<string, JsonObject> = {};
  /** Those that 2025-era clients may use too. */
  readonly legacy = new Map<string, NonNullable<ExtensionMark['legacy']>>();
  private readonly names = new Map<string, string>();

  constructor(private readonly report: BootReport) {}

  add(provider: InstanceWrapper): void {
    const instance = provider.instance as McpExtensionHooks | null | undefined;
    const mark = extensionMarkOf(instance?.constructor);
    if (!instance || !mark || this.all.includes(instance)) return;
    const { id, settings = {} } = mark;
    const { name } = instance.constructor;
    if (!EXTENSION_ID.test(id))
      this.report.add(name, `"${id}" is not an extension id. Write it as com.example/thing.`);
    if (this.names.has(id))
      this.report.add(name, `"${id}" is already taken by ${this.names.get(id)}. Change one of them.`);
    if (
      (!provider.isDependencyTreeStatic() || provider.isTransient) &&
      HOOKS.some((hook) => hook in instance)
    ) {
      this.report.add(
        name,
        'an extension with hooks must be a singleton. Resolve scoped providers inside the hook.',
      );
    }
    this.names.set(id, name);
    this.all.push(instance);
    this.all.sort((a, b) => depthOf(a) - depthOf(b));
    this.aroundHttp = this.all.flatMap((extension) => extension.aroundHttp?.bind(extension) ?? []);
    if (mark.observer && instance.aroundRequest) this.observed ??= new WeakSet();
    if (settings) this.advertised[id] = settings;
    if (mark.legacy) this.legacy.set(id, mark.legacy);
  }

  has(id: string): boolean {
    return this.names.has(id);
  }

  /** Built once, so a hook that nobody implements costs nothing. The first extension is the outermost. */
  wrap(hook: AroundHook, work: Work): Work {
    const wrapped = nest(this.all, hook, work);
    const { observed } = this;
    if (!observed || hook !== 'aroundRequest') return wrapped;
    return (call) => {
      observed.add(call.exchange.request);
      return wrapped(call);
    };
  }

  /** Takes a request that was never dispatched past the observers alone. */
  showRefusal(call: Call, error: McpError): void {
    this.observed?.add(call.exchange.request);
    nest(this.all.filter(isObserver), 'aroundRequest', () => Promise.reject(error))(call).catch(() => {});
  }
}
