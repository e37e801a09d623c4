import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Call } from '../execution/call/call.js';
import { type Caller, callerOf } from '../execution/call/caller.js';
import type { Exchange } from '../execution/call/exchange.interface.js';
import { isRecord } from '../protocol/json.js';
import type { ClientCapabilities, Implementation, JsonObject } from '../protocol/protocol.types.js';
import { isImplementation } from '../protocol/request-meta.js';
import { Sealer } from '../sealing/sealer.js';
import { Extensions } from '../server/extensions/extensions.js';

/** What `initialize` established. It is sealed into `Mcp-Session-Id`, so the server keeps nothing. */
export interface Session {
  id: string;
  protocolVersion: string;
  capabilities: ClientCapabilities;
  clientInfo?: Implementation;
  caller: Caller;
  expiresAt: number;
}

export const SESSION_HEADER = 'mcp-session-id';

const CONTEXT = 'session v1';
const SESSION_MS = 7 * 24 * 3_600_000;
const MAX_TOKEN_LENGTH = 4096;
const KNOWN_CAPABILITIES = { elicitation: ['form', 'url'], sampling: ['tools', 'context'], roots: [] };

/** Only what the server acts on, since the result travels in a header. */
function knownCapabilities(declared: unknown, { legacy }: Extensions): ClientCapabilities {
  const known: Record<string, JsonObject> = {};
  for (const [name, parts] of Object.entries(KNOWN_CAPABILITIES)) {
    const capability = isRecord(declared) && declared[name];
    if (isRecord(capability))
      known[name] = Object.fromEntries(parts.filter((part) => capability[part]).map((part) => [part, {}]));
  }
  for (const [id, pick] of legacy) {
    const settings = isRecord(declared) && isRecord(declared.extensions) && declared.extensions[id];
    if (isRecord(settings)) known.extensions = { ...known.extensions, [id]: pick(settings) };
  }
  return known;
}

@Injectable()
export class Sessions {
  /** Saves decrypting the same header on every request. */
  private readonly opened = new LRUCache<string, { token: string; session: Session }>({ max: 1000 });

  constructor(
    private readonly sealer: Sealer,
    private readonly extensions: Extensions,
  ) {}

  start(call: Call, protocolVersion: string): void {
    const { capabilities, clientInfo } = call.params;
    const session: Session = {
      id: randomUUID(),
      protocolVersion,
      capabilities: knownCapabilities(capabilities, this.extensions),
      clientInfo: isImplementation(clientInfo)
        ? { name: clientInfo.name.slice(0, 100), version: clientInfo.version.slice(0, 50) }
        : undefined,
      caller: callerOf(call),
      expiresAt: Date.now() + SESSION_MS,
    };
    call.exchange.setHeader?.('Mcp-Session-Id', this.sealer.seal(session, CONTEXT));
  }

  of({ request, transport }: Exchange): Session | undefined {
    const token = request.headers[SESSION_HEADER];
    if (typeof token !== 'string' || token.length > MAX_TOKEN_LENGTH) return undefined;
    const session = this.open(token);
    return session && (transport === 'stdio' || session.expiresAt > Date.now()) ? session : undefined;
  }

  private open(token: string): Session | undefined {
    // A token starts with its random salt, which is far quicker to hash than the whole.
    const key = token.slice(0, 24);
    const known = this.opened.get(key);
    if (known?.token === token) return known.session;
    const session = this.sealer.open<Session>(token, CONTEXT);
    if (session) this.opened.set(key, { token, session });
    return session;
  }
}
