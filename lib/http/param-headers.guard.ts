import { type CanActivate, Injectable } from '@nestjs/common';
import type { CallExecutionContext } from '../execution/enhancers/call.execution-context.js';
import { isRecord } from '../protocol/json.js';
import { objectParam } from '../protocol/params.js';
import { PROTOCOL_VERSION } from '../protocol/protocol.constants.js';
import { ToolEntry } from '../tools/tool.entry.js';
import { assertMirrored } from './mirrored-header.js';

export const valueAt = (args: unknown, path: readonly string[]): unknown =>
  path.reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), args);

/** Checks the `Mcp-Param-*` headers. It runs after the app's guards, since its errors tell of the tool's schema. */
@Injectable()
export class ParamHeadersGuard implements CanActivate {
  canActivate({ call }: CallExecutionContext): true {
    const { entry, request, meta } = call;
    if (!(entry instanceof ToolEntry) || entry.headerParams.length === 0) return true;
    // The headers mirror what was sent, and a guard may have changed the arguments since.
    const sent = entry.handler.binder.input.repair(objectParam(call.pristineParams(), 'arguments'));
    for (const { header, path } of entry.headerParams) {
      assertMirrored(
        request,
        `Mcp-Param-${header}`,
        valueAt(sent, path),
        meta.protocolVersion === PROTOCOL_VERSION,
      );
    }
    return true;
  }
}
