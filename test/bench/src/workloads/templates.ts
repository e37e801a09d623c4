import assert from 'node:assert/strict';
import { ProtocolError, UriTemplate } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import * as peer from '@rekog/mcp-nest';
import { Arg, Resource } from 'nest-mcp-kit';
import { modernRequest, resultOf, send } from '../client.js';
import { floorOf } from '../servers/floor.js';
import { assertRefused } from '../verify-call.js';
import { compare } from '../wide.js';
import type { WorkloadDefinition } from '../workload.js';

const areas = 'billing catalogue crm finance hr legal logistics purchasing sales support'.split(' ');
const entities = 'accounts contacts contracts documents invoices notes orders payments reports tickets'.split(
  ' ',
);
const templates = areas
  .flatMap((area) => entities.map((entity) => `${area}/${entity}`))
  .flatMap((kind) => [`${kind}/{id}`, `${kind}/{id}/history`])
  .map((path, index) => ({
    name: `record_${index}`,
    uriTemplate: `erp://${path}`,
    mimeType: 'application/json',
  }));
type Template = (typeof templates)[number];

const find = ({ name }: Template, id: string) => ({ id, source: name, state: 'open' });
const read = (template: Template, uri: string, id: string) => ({
  contents: [{ uri, mimeType: template.mimeType, text: JSON.stringify(find(template, id)) }],
});

function kitService(template: Template) {
  const { uriTemplate, ...options } = template;
  @Injectable()
  class RecordService {
    @Resource(uriTemplate, options)
    find(@Arg('id') id: string) {
      return find(template, id);
    }
  }
  return RecordService;
}

function peerController(template: Template) {
  @peer.McpController()
  class RecordController {
    @peer.ResourceTemplate(template)
    find(@Payload() { uri, id }: any) {
      return read(template, uri, id);
    }
  }
  return RecordController;
}

const parsed = templates.map((template) => ({ template, pattern: new UriTemplate(template.uriTemplate) }));
function readOnSdk({ params: { uri } }) {
  for (const { template, pattern } of parsed) {
    const variables = pattern.match(uri);
    if (variables) return read(template, uri, variables.id as string);
  }
  throw new ProtocolError(-32602, 'Resource not found');
}

const byTemplate = new Map(templates.map((template) => [template.uriTemplate, template]));
function readOnFloor({ uri }) {
  const id = uri.split('/')[4];
  return read(byTemplate.get(uri.replace(id, '{id}')), uri, id);
}

const readOf = (uri: string) => modernRequest('resources/read', { uri });

export default {
  description: 'a read of the middle one of 200 resource templates',
  ...compare({
    kit: { providers: templates.map(kitService) },
    mcpNest: { controllers: templates.map(peerController) },
    sdk: { capabilities: { resources: {} }, handlers: { 'resources/read': readOnSdk } },
    floor: floorOf(readOnFloor),
  }),
  async verify(server) {
    const uriOf = (index: number) => templates[index].uriTemplate.replace('{id}', 'A-20931');
    for (const index of [0, 100, 101, 199]) {
      const { contents } = resultOf(await send(server, readOf(uriOf(index))));
      assert.deepEqual(
        contents,
        read(templates[index], uriOf(index), 'A-20931').contents,
        `wrong ${uriOf(index)}`,
      );
    }
    if (server.spec.role !== 'floor')
      await assertRefused(server, readOf('erp://hr/salaries/1'), 'an unknown URI');
    return readOf(uriOf(100));
  },
} satisfies WorkloadDefinition;
