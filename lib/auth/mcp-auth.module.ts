import { Global, Module } from '@nestjs/common';
import { replaceable } from '../extension/index.js';
import { AuthExtension } from './auth.extension.js';
import { ConfigurableModuleClass } from './auth.options.js';
import { Authenticator } from './authenticator.js';
import { ChallengeMiddleware } from './challenge.middleware.js';
import { JwtVerifier } from './jwt.verifier.js';
import { MetadataEndpoint } from './metadata.endpoint.js';
import { ProtectedResources } from './protected-resources.js';
import { TokenVerifier } from './token.verifier.js';

/** Makes the app's MCP servers OAuth resource servers. Import it once, with `forRoot` or `forRootAsync`. */
@Global()
@Module({
  providers: [
    replaceable(TokenVerifier, () => new JwtVerifier()),
    ProtectedResources,
    Authenticator,
    AuthExtension,
    MetadataEndpoint,
    ChallengeMiddleware,
  ],
  exports: [TokenVerifier],
})
export class McpAuthModule extends ConfigurableModuleClass {}
