import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

// Removing or renaming any of these is a breaking change, and adding one is a promise to keep it.
const SURFACE = {
  '.': {
    values: [
      'Arg',
      'Complete',
      'ElicitContext',
      'Field',
      'McpAuditor',
      'McpContext',
      'McpError',
      'McpEventBus',
      'McpExtension',
      'McpMethod',
      'McpModule',
      'McpNotifier',
      'McpRegistry',
      'MemoryRequestStateStore',
      'Prompt',
      'RequestStateStore',
      'Resource',
      'Tool',
      'ToolError',
      'ToolResult',
      'isInterrupt',
    ],
    types: [
      'Annotations',
      'ArgOptions',
      'AuditOrigin',
      'CacheHints',
      'Claim',
      'ClaimRequest',
      'ClientCapabilities',
      'CompleteOptions',
      'ContentBlock',
      'ContentExtras',
      'Effect',
      'ElicitAnswer',
      'EventListener',
      'FieldOptions',
      'FormQuestion',
      'HostRequest',
      'Icon',
      'Implementation',
      'JsonObject',
      'JsonSchema',
      'LogLevel',
      'McpAuditAnswer',
      'McpAuditEvent',
      'McpAuditOutcome',
      'McpCapture',
      'McpExtensionHooks',
      'McpExtensionOptions',
      'McpLimits',
      'McpMethodOptions',
      'McpModuleOptions',
      'NotifyOptions',
      'OnceOptions',
      'OutputSource',
      'PromptMessage',
      'PromptOptions',
      'RecordFields',
      'ResourceContents',
      'ResourceLink',
      'ResourceOptions',
      'Role',
      'Root',
      'RuntimeHandler',
      'RuntimeOptions',
      'SamplingRequest',
      'SamplingResult',
      'SchemaSource',
      'ToolAnnotations',
      'ToolOptions',
      'ToolResultFields',
      'UrlQuestion',
      'WriteRequest',
    ],
  },
  './redis': {
    values: ['McpRedisConnection', 'McpRedisModule', 'RedisRequestStateStore'],
    types: ['McpRedisOptions', 'RedisClient'],
  },
  './testing': {
    values: ['McpTestError', 'createMcpTestClient', 'requestStateStoreContract', 'taskStoreContract'],
    types: [
      'AskedQuestion',
      'ContractCase',
      'McpTestCallOptions',
      'McpTestClient',
      'McpTestClientOptions',
      'McpTestTask',
      'TestAnswer',
      'TestAnswers',
      'TestCatalog',
      'TestPromptResult',
      'TestResourceResult',
      'TestTaskState',
      'TestToolResult',
    ],
  },
  './tasks': {
    values: ['McpTasksModule', 'MemoryTaskStore', 'Task', 'TaskContext', 'TaskStore'],
    types: ['McpTasksOptions', 'StoredTask', 'TaskContextHook', 'TaskFields', 'TaskOptions'],
  },
  './extension': {
    values: [
      'AuditTrail',
      'Call',
      'Conversation',
      'CredentialFilter',
      'ErrorCode',
      'FORMAT_PREFIX',
      'McpConfig',
      'McpServers',
      'RequiresExtension',
      'TENANT_HEADER',
      'Topics',
      'Transcript',
      'assertValidOptions',
      'callerOf',
      'conceal',
      'decodeValue',
      'digest',
      'encodeValue',
      'foreseeError',
      'httpPathOf',
      'importPeer',
      'isLoopbackHost',
      'isRecord',
      'isSameCaller',
      'originOf',
      'quote',
      'refuseNewerFormat',
      'replaceable',
      'subjectsOf',
      'syntheticHttp',
      'takeAnswers',
      'testUserOf',
      'unavailable',
      'unknownOptions',
      'withinDeadline',
    ],
    types: [
      'Answer',
      'Asked',
      'AuditFacts',
      'CallNotes',
      'Caller',
      'ConversationHost',
      'Entry',
      'Exchange',
      'Handler',
      'InputRequest',
      'ListName',
      'McpServer',
      'Passage',
      'PendingQuestion',
      'RequestId',
      'RequestMeta',
      'Requirement',
      'Result',
      'Step',
      'StoredTranscript',
      'Subscription',
    ],
  },
  './stdio': { values: ['serveStdio'], types: ['StdioApp', 'StdioOptions'] },
  './auth': {
    values: ['McpAuthModule', 'Scopes', 'TokenVerifier'],
    types: ['McpAuthOptions', 'McpAuthServerOptions', 'TokenClaims', 'TokenTarget'],
  },
  './apps': {
    values: ['APP_MIME_TYPE', 'AppResource', 'AppTool', 'McpAppsModule', 'supportsApps'],
    types: ['AppResourceOptions', 'AppToolOptions', 'McpAppsOptions', 'ToolMeta', 'ViewCsp', 'ViewMeta'],
  },
  './otel': { values: ['McpTelemetryModule'], types: ['McpTelemetryOptions'] },
};

const ROOT = join(__dirname, '..');
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const indexOf = (entry: string) => join(ROOT, 'lib', entry, 'index.ts');

const program = ts.createProgram(Object.keys(SURFACE).map(indexOf), {
  module: ts.ModuleKind.NodeNext,
  noLib: true,
  noResolve: true,
  types: [],
});

function declaredBy(entry: string) {
  const checker = program.getTypeChecker();
  const file = program.getSourceFile(indexOf(entry));
  // An `export *` would publish whatever another file gains.
  expect(file.text).not.toMatch(/^export (type )?\*/m);
  return checker.getExportsOfModule(checker.getSymbolAtLocation(file)).map(({ name }) => name);
}

it('pins every entry point of the package', () => {
  const { exports } = JSON.parse(read('package.json'));
  expect(Object.keys(exports).sort()).toEqual([...Object.keys(SURFACE), './package.json'].sort());
});

describe.each(Object.entries(SURFACE))('the entry point %s', (entry, { values, types }) => {
  it('has these values', async () => {
    const loaded = Object.entries(await import(indexOf(entry))).filter(([, value]) => value !== undefined);
    expect(loaded.map(([name]) => name).sort()).toEqual(values);
  });

  it('has these types', () => {
    expect(
      declaredBy(entry)
        .filter((name) => !values.includes(name))
        .sort(),
    ).toEqual(types);
  });

  it('is documented', () => {
    const page = read(entry === './extension' ? 'docs/extensions.md' : 'docs/exports.md');
    expect([...values, ...types].filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
  });
});
