import type { HostRequest } from '../../config/mcp-options.interface.js';
import { Call } from '../../execution/call/call.js';
import type { Entry } from '../../execution/entry.interface.js';
import { SyntheticResponse } from '../../execution/call/synthetic-http.js';
import { withNewScope } from '../../execution/nest/request-scopes.js';
import { isRecord } from '../../protocol/json.js';
import { isPlain } from '../../schema/values.js';

type Overlay = Record<PropertyKey, unknown>;

const WRITTEN_BY_GUARDS = new Set<PropertyKey>(['headers', 'params', 'query', 'body', 'user']);

const send = (): boolean => false;
const onCancel = (): void => {};

/** An instance of a class is not copied, since a copy would lack its private fields. */
function shallowCopy(value: unknown): unknown {
  return isRecord(value) && isPlain(value) ? { ...value } : value;
}

/**
 * A list's request as each entry's guards get it. What they write reaches neither other entries nor the client.
 * A part is copied only when a guard reads it, since a list can have thousands of entries.
 */
export class ListProbes {
  private readonly traps: ProxyHandler<Overlay>;

  constructor(private readonly list: Call) {
    const request = withNewScope(list.request);
    this.traps = {
      get(overlay, key, view): unknown {
        if (Object.hasOwn(overlay, key)) return overlay[key];
        if (!WRITTEN_BY_GUARDS.has(key)) return Reflect.get(request, key, view);
        return (overlay[key] = shallowCopy(Reflect.get(list.request, key)));
      },
      has: (overlay, key) => key in overlay || key in request,
      getPrototypeOf: () => request,
    };
  }

  for(entry: Entry): Call {
    const { server, id, method, meta, exchange } = this.list;
    const { transport, principal } = exchange;
    const response = new SyntheticResponse();
    const request = new Proxy({ res: response }, this.traps) as unknown as HostRequest;
    const silent = { transport, principal, request, response, streams: false, send, onCancel };
    const probe = new Call(server, { id, method, params: {} }, meta, silent);
    probe.entry = entry;
    return probe;
  }
}
