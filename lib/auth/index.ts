export type { McpAuthOptions, McpAuthServerOptions } from './auth.options.js';
export { McpAuthModule } from './mcp-auth.module.js';
export { Scopes } from './scopes.decorator.js';
export { type TokenClaims, type TokenTarget, TokenVerifier } from './token.verifier.js';
