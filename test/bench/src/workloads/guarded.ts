import { Body, Controller, Inject, Injectable, Scope, UseGuards } from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { Payload } from '@nestjs/microservices';
import * as peer from '@rekog/mcp-nest';
import { Tool } from 'nest-mcp-kit';
import { createDto } from '../catalogue/dtos.js';
import { keyOf, Role, RolesGuard, signIn } from '../catalogue/staff.js';
import { textResult } from '../catalogue/tools.js';
import { zodTools } from '../catalogue/zod-schemas.js';
import { modernRequest, withHeaders } from '../client.js';
import { answer, JsonPost } from '../servers/floor.js';
import { assertRefused, verifyCall } from '../verify-call.js';
import { compare } from '../wide.js';
import type { WorkloadDefinition } from '../workload.js';
import { smallCall } from './small.js';

const tool = { name: 'search_own', description: "Search the orders of the caller's tenant" };
const [{ schema, run }] = zodTools;
class SearchDto extends createDto.search() {}

@Injectable({ scope: Scope.REQUEST })
class TenantOrders {
  constructor(@Inject(REQUEST) private readonly request: any) {}

  search(query: object) {
    const { user } = this.request.getContext?.().getRawRequest() ?? this.request;
    return { ...run(query), tenant: user.tenant };
  }
}

@Injectable()
@UseGuards(RolesGuard)
class KitService {
  constructor(private readonly orders: TenantOrders) {}

  @Role('support')
  @Tool(tool)
  search(query: SearchDto) {
    return this.orders.search(query);
  }
}

@peer.McpController()
@UseGuards(RolesGuard)
class PeerController {
  constructor(private readonly orders: TenantOrders) {}

  @Role('support')
  @peer.Tool({ ...tool, parameters: schema })
  search(@Payload() query: object) {
    return textResult(this.orders.search(query));
  }
}

@Controller('mcp')
@UseGuards(RolesGuard)
class FloorController {
  constructor(private readonly orders: TenantOrders) {}

  @Role('support')
  @JsonPost()
  search(@Body() { id, params }: any) {
    return answer(id, textResult(this.orders.search(params.arguments)));
  }
}

function callOnSdk(query: object, { http }: any) {
  const user = http.authInfo.extra;
  if (!user.roles.includes('support')) throw new Error('Forbidden');
  return textResult(new TenantOrders({ user }).search(query));
}

const callAs = (role: string) => (params: object) =>
  withHeaders(modernRequest('tools/call', params), keyOf(role));

export default {
  description: 'the small call behind a roles guard, with a request-scoped provider',
  ...compare({
    kit: { providers: [KitService, TenantOrders] },
    mcpNest: { controllers: [PeerController], providers: [TenantOrders], options: { logging: false } },
    sdk: { authenticate: signIn, tools: { [tool.name]: { schema, call: callOnSdk } } },
    floor: { controllers: [FloorController], providers: [TenantOrders] },
  }),
  async verify(server) {
    for (const role of ['finance', 'nobody'])
      await assertRefused(server, callAs(role)({ name: tool.name, arguments: smallCall.input }), role);
    const output = { ...smallCall.output, tenant: 'north' };
    return verifyCall(server, { ...smallCall, name: tool.name, output }, callAs('support'));
  },
} satisfies WorkloadDefinition;
