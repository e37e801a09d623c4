// What an extension builds on. Tasks, Apps, authorization and telemetry import nothing else from the core.
export { type AuditFacts, AuditTrail } from '../audit/audit.trail.js';
export { CredentialFilter } from '../audit/credential.filter.js';
export { originOf } from '../audit/origin.js';
export { McpConfig } from '../config/mcp.config.js';
export { unknownOptions } from '../config/unknown-options.js';
export type {
  ConversationHost,
  PendingQuestion,
} from '../elicitation/conversation/conversation-host.interface.js';
export { Conversation } from '../elicitation/conversation/conversation.js';
export {
  type Answer,
  type Asked,
  type InputRequest,
  type Step,
  type StoredTranscript,
  Transcript,
} from '../elicitation/conversation/transcript.js';
export { takeAnswers } from '../elicitation/questions/answer-intake.js';
export { decodeValue, encodeValue } from '../elicitation/steps/value-codec.js';
export type { CallNotes } from '../execution/call/call-notes.js';
export { Call } from '../execution/call/call.js';
export { type Caller, callerOf, isSameCaller } from '../execution/call/caller.js';
export type { Exchange } from '../execution/call/exchange.interface.js';
export { syntheticHttp } from '../execution/call/synthetic-http.js';
export type { Entry, Passage } from '../execution/entry.interface.js';
export { conceal, foreseeError } from '../execution/failures.js';
export type { Handler } from '../execution/handler.js';
export { importPeer } from '../execution/import-peer.js';
export { replaceable } from '../execution/nest/replaceable.provider.js';
export { withinDeadline } from '../execution/store-deadline.js';
export { isLoopbackHost } from '../http/loopback-host.js';
export { isRecord, quote } from '../protocol/json.js';
export { ErrorCode } from '../protocol/protocol.constants.js';
export type { RequestId, RequestMeta, Result } from '../protocol/protocol.types.js';
export { unavailable } from '../protocol/unavailable.js';
export { digest } from '../sealing/digest.js';
export { FORMAT_PREFIX, refuseNewerFormat } from '../sealing/newer-format.js';
export { TENANT_HEADER } from '../sealing/tenant.js';
export { subjectsOf } from '../server/dispatch/listener.js';
export { type Requirement, RequiresExtension } from '../server/extensions/requirements.js';
export { McpServers } from '../server/mcp-servers.js';
export type { McpServer } from '../server/mcp.server.js';
export type { Subscription } from '../subscriptions/subscription.js';
export { type ListName, Topics } from '../subscriptions/topics.js';
export { assertValidOptions } from './assert-valid-options.js';
export { httpPathOf, testUserOf } from './http.js';
