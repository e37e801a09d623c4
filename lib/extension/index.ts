// What an extension builds on. Tasks, Apps, authorization and telemetry import nothing else from the core.
export type { HostRequest } from '../config/mcp-options.interface.js';
export { McpConfig } from '../config/mcp.config.js';
export { takeAnswers } from '../elicitation/answer-intake.js';
export type { ConversationHost, PendingQuestion } from '../elicitation/conversation-host.interface.js';
export { Conversation } from '../elicitation/conversation.js';
export { type Answer, type Step, type StoredTranscript, Transcript } from '../elicitation/transcript.js';
export { Call } from '../execution/call.js';
export { type Caller, callerOf, isSameCaller } from '../execution/caller.js';
export type { Entry } from '../execution/entry.interface.js';
export type { Exchange } from '../execution/exchange.interface.js';
export { conceal } from '../execution/failures.js';
export { importPeer } from '../execution/import-peer.js';
export { replaceable } from '../execution/replaceable.provider.js';
export { unavailable, withinDeadline } from '../execution/store-deadline.js';
export { syntheticHttp } from '../execution/synthetic-http.js';
export { isRecord, quote } from '../protocol/json.js';
export { ErrorCode } from '../protocol/protocol.constants.js';
export type { JsonObject, RequestMeta, Result } from '../protocol/protocol.types.js';
export { digest } from '../sealing/digest.js';

export { RequiresExtension } from '../server/requirements.js';
export { subjectsOf } from '../server/listener.js';
export { McpServers } from '../server/mcp-servers.js';
export type { McpServer } from '../server/mcp.server.js';
export type { Subscription } from '../subscriptions/subscription.js';
export { Topics } from '../subscriptions/topics.js';
