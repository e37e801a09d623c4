import type { Call } from '../execution/call/call.js';
import { callerOf, hasSameSubject, isAnonymous, isSameCaller } from '../execution/call/caller.js';
import { McpError } from '../protocol/mcp.error.js';
import { ErrorCode } from '../protocol/protocol.constants.js';
import { type Session, SESSION_HEADER } from './session.js';

export function sessionNotFound(): McpError {
  return new McpError(
    ErrorCode.invalidRequest,
    'Session not found. Send "initialize" again.',
    undefined,
    404,
  );
}

function noSession({ request }: Call): McpError {
  return request.headers[SESSION_HEADER] === undefined
    ? new McpError(ErrorCode.invalidRequest, 'This request needs the session that "initialize" starts.')
    : sessionNotFound();
}

/** The session, if it is live and belongs to the caller. One started before signing in belongs to whoever has its id. */
export async function ownSession(session: Session | undefined, call: Call): Promise<Session> {
  if (session && (isAnonymous(session.caller) || (await isSameCaller(session.caller, call)))) return session;
  throw noSession(call);
}

/**
 * The session, unless it is known to be another's. Enough for what is bound to one call's own caller, who may
 * pass other guards than `initialize` did, and with a newer token.
 */
export async function usableSession(session: Session | undefined, call: Call): Promise<Session> {
  if (!session) throw noSession(call);
  const [known, current] = [session.caller, callerOf(call)];
  // The call's own guards or middleware may have given the session's owner another id.
  const isOwner =
    known.claimedTenant === current.claimedTenant &&
    (hasSameSubject(known, current) ||
      (known.credential === current.credential && !isAnonymous({ ...current, named: false })));
  return known.named && current.named && !isOwner ? ownSession(session, call) : session;
}
