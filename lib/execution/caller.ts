import { digest } from '../sealing/digest.js';
import { ownerOf } from '../sealing/owner.js';
import type { Call } from './call.js';
import type { Handler } from './handler.js';

/** Enough to know a caller again on a request that passes other guards, such as a poll or an answer. It holds hashes only. */
export interface Caller {
  owner: string;
  /** Whether a guard or middleware had named them. */
  named: boolean;
  credential?: string;
}

export function callerOf(call: Call): Caller {
  const { request, server } = call;
  const credential = request.headers.authorization ?? request.headers['x-api-key'];
  return {
    owner: ownerOf(request, server),
    named: Boolean(request.user ?? call.principal),
    credential: credential && digest('credential', credential),
  };
}

/** `handler` is the one that served the known caller: its own guards may be what names them. */
export async function isSameCaller(known: Caller, call: Call, handler?: Handler): Promise<boolean> {
  const current = callerOf(call);
  if (current.owner === known.owner) return true;
  if (known.named && current.named) return false;
  // A public method names nobody, and then the credential is all that both requests have.
  if (known.credential === current.credential && (known.credential !== undefined || !known.named))
    return true;
  if (!handler || !known.named) return false;
  await handler.pipeline.authorize(call, handler.ownGuards).catch(() => {});
  return ownerOf(call.request, call.server) === known.owner;
}
