import { Body, Controller, Injectable, Req } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { Payload } from '@nestjs/microservices';
import * as peer from '@rekog/mcp-nest';
import { Tool } from 'nest-mcp-kit';
import { createDto } from '../catalogue/dtos.js';
import { listing } from '../catalogue/listing.js';
import { keyOf, Role, RolesGuard, signIn, staffOf } from '../catalogue/staff.js';
import { textResult } from '../catalogue/tools.js';
import { zodTools } from '../catalogue/zod-schemas.js';
import { modernRequest, resultOf, send, withHeaders } from '../client.js';
import { answer, JsonPost } from '../servers/floor.js';
import { compare } from '../wide.js';
import type { WorkloadDefinition } from '../workload.js';
import { assertLists } from './list.js';

const [{ schema, run }] = zodTools;
const restricted = ['support', 'finance', 'admin'].flatMap((role) =>
  listing.slice(0, 10).map((tool) => ({ role, tool: { ...tool, name: `${role}_${tool.name}` } })),
);
type Restricted = (typeof restricted)[number];

const entries = [...listing.map((tool) => ({ role: undefined, tool })), ...restricted].map((entry) => ({
  ...entry,
  json: JSON.stringify(entry.tool),
}));
const visibleTo = (roles: string[]) => entries.filter(({ role }) => !role || roles.includes(role));
const toolsOf = (roles: string[]) => visibleTo(roles).map(({ tool }) => tool);

function kitService({ role, tool: { name, description } }: Restricted) {
  class SearchDto extends createDto.search() {}
  @Injectable()
  class RestrictedService {
    @Role(role)
    @Tool({ name, description })
    search(query: SearchDto) {
      return run(query);
    }
  }
  return RestrictedService;
}

function peerController({ role, tool: { name, description } }: Restricted) {
  @peer.McpController()
  class RestrictedController {
    @peer.ToolRoles([role])
    @peer.Tool({ name, description, parameters: schema })
    search(@Payload() query: object) {
      return textResult(run(query));
    }
  }
  return RestrictedController;
}

@Controller('mcp')
class FloorController {
  @JsonPost()
  list(@Body() { id }: any, @Req() request: object) {
    return answer(id, `{"tools":[${visibleTo(staffOf(request).roles).map(({ json }) => json)}]}`);
  }
}

const listAs = (role: string) => withHeaders(modernRequest('tools/list'), keyOf(role));

export default {
  description: '`tools/list` of the 60 tools, out of 80, that a role may see',
  ...compare({
    kit: {
      providers: [...restricted.map(kitService), { provide: APP_GUARD, useClass: RolesGuard }],
      options: { listGuards: [RolesGuard] },
    },
    mcpNest: { controllers: restricted.map(peerController), options: { resolveUser: staffOf } },
    sdk: {
      authenticate: signIn,
      handlers: { 'tools/list': (_, { http }) => ({ tools: toolsOf(http.authInfo.scopes) }) },
    },
    floor: { controllers: [FloorController] },
  }),
  async verify(server) {
    for (const role of ['finance', 'support'])
      assertLists(resultOf(await send(server, listAs(role))), toolsOf([role]));
    return listAs('support');
  },
} satisfies WorkloadDefinition;
