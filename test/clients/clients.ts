import * as v2 from '@modelcontextprotocol/client';
import * as v2Stdio from '@modelcontextprotocol/client/stdio';
import * as v1 from '@modelcontextprotocol/sdk/client/index.js';
import * as v1Stdio from '@modelcontextprotocol/sdk/client/stdio.js';
import * as v1Http from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import * as early from 'sdk-early/client/index.js';
import * as earlyStdio from 'sdk-early/client/stdio.js';
import * as earlyHttp from 'sdk-early/client/streamableHttp.js';

export const CURRENT = '2026-07-28';

const info = { name: 'suite', version: '1.0.0' };
const withoutElicitation = { sampling: {}, roots: {} };
const capabilities = { ...withoutElicitation, elicitation: { form: {}, url: {} } };

type Answer = (request: any) => Promise<any>;

/** What differs between the official clients. Their other methods have the same names and arguments. */
export interface ClientKind {
  name: string;
  version: string;
  /** The 2.x client turns either revision's code for a missing resource into the current one. */
  notFoundCode: number;
  Http: new (url: URL, options: { requestInit: RequestInit }) => unknown;
  Stdio: new (options: { command: string; args: string[]; env: Record<string, string> }) => unknown;
  create(answer: Answer): any;
  callTool(client: any, params: object, options?: object): Promise<any>;
}

function secondGeneration(name: string, version: string, mode: 'auto' | 'legacy'): ClientKind {
  return {
    name,
    version,
    notFoundCode: -32602,
    Http: v2.StreamableHTTPClientTransport,
    Stdio: v2Stdio.StdioClientTransport,
    create(answer) {
      const client = new v2.Client(info, { capabilities, versionNegotiation: { mode } });
      for (const method of ['elicitation/create', 'sampling/createMessage', 'roots/list'] as const)
        client.setRequestHandler(method, answer);
      return client;
    },
    callTool: (client, params, options) => client.callTool(params, options),
  };
}

const callFirstGeneration: ClientKind['callTool'] = (client, params, options) =>
  client.callTool(params, undefined, options);

export const clientKinds: ClientKind[] = [
  secondGeneration('client 2.x', CURRENT, 'auto'),
  secondGeneration('client 2.x in its 2025 mode', '2025-11-25', 'legacy'),
  {
    name: 'sdk 1.x',
    version: '2025-11-25',
    notFoundCode: -32002,
    Http: v1Http.StreamableHTTPClientTransport,
    Stdio: v1Stdio.StdioClientTransport,
    create: (answer) =>
      Object.assign(new v1.Client(info, { capabilities }), { fallbackRequestHandler: answer }),
    callTool: callFirstGeneration,
  },
  {
    name: 'sdk 1.10',
    version: '2024-11-05',
    notFoundCode: -32002,
    Http: earlyHttp.StreamableHTTPClientTransport,
    Stdio: earlyStdio.StdioClientTransport,
    create: (answer) =>
      Object.assign(new early.Client(info, { capabilities: withoutElicitation }), {
        fallbackRequestHandler: answer,
      }),
    callTool: callFirstGeneration,
  },
];
