import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { quote } from '../protocol/json.js';
import type { RpcMessage } from '../protocol/protocol.types.js';
import { declaredVersion } from '../protocol/request-meta.js';
import { MethodTable } from '../server/dispatch/method-table.js';
import type { HttpRequest } from './http-driver.interface.js';
import { assertMirrored, headerMismatch } from './mirrored-header.js';

function assertExact(name: string, header: unknown, value: string, required: boolean): void {
  if (header === value || (header === undefined && !required)) return;
  throw headerMismatch(
    name,
    header === undefined ? 'is missing' : `is not ${quote(value)}, which the body says`,
  );
}

/** A gateway may route or authorise on these headers, so they must say what the body says. */
@Injectable()
export class RoutingHeadersGuard implements CanActivate {
  constructor(private readonly methods: MethodTable) {}

  canActivate(context: ExecutionContext): true {
    const [request, , message] = context.getArgs<[HttpRequest, unknown, RpcMessage]>();
    if (message.kind === 'response') {
      if ('mcp-method' in request.headers)
        throw headerMismatch('Mcp-Method', 'is set, but the body is a response');
      return true;
    }
    const { kind, method, params } = message;
    const version = kind === 'request' ? declaredVersion(params) : undefined;
    // Only a request that names its version in the body is obliged to mirror it.
    const required = typeof version === 'string';
    if (required) assertExact('MCP-Protocol-Version', request.headers['mcp-protocol-version'], version, true);
    assertExact('Mcp-Method', request.headers['mcp-method'], method, required);
    const nameParam = this.methods.get(method)?.nameParam;
    if (nameParam) assertMirrored(request, 'Mcp-Name', params[nameParam], required);
    return true;
  }
}
