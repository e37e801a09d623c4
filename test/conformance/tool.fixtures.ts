import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Arg, McpContext, Tool, ToolError, ToolResult } from 'nest-mcp-kit';
import { PNG, WAV } from './media.js';

const text = { type: 'string' };

const contactSchema = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: { address: { $anchor: 'addressDef', type: 'object', properties: { street: text, city: text } } },
  properties: {
    name: text,
    address: { $ref: '#/$defs/address' },
    contactMethod: { type: 'string', enum: ['phone', 'email'] },
    phone: text,
    email: text,
  },
  allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
  if: { properties: { contactMethod: { const: 'phone' } }, required: ['contactMethod'] },
  then: { required: ['phone'] },
  else: { required: ['email'] },
  additionalProperties: false,
};

@Injectable()
export class ToolFixtures {
  @Tool({ name: 'test_simple_text', description: 'Returns text' })
  text() {
    return 'This is a simple text response for testing.';
  }

  @Tool({ name: 'test_image_content', description: 'Returns an image' })
  image() {
    return ToolResult.image(PNG, 'image/png');
  }

  @Tool({ name: 'test_audio_content', description: 'Returns audio' })
  audio() {
    return ToolResult.audio(WAV, 'audio/wav');
  }

  @Tool({ name: 'test_embedded_resource', description: 'Returns an embedded resource' })
  embedded() {
    return ToolResult.resource({
      uri: 'test://embedded-resource',
      mimeType: 'text/plain',
      text: 'Embedded.',
    });
  }

  @Tool({ name: 'test_multiple_content_types', description: 'Returns several kinds of content' })
  mixed() {
    return ToolResult.of('Three kinds:', this.image(), this.embedded());
  }

  @Tool({ name: 'test_error_handling', description: 'Always fails' })
  fail() {
    throw new ToolError('This tool always fails.');
  }

  @Tool({ name: 'test_tool_with_progress', description: 'Reports progress' })
  async progress(ctx: McpContext) {
    for (const done of [0, 50, 100]) {
      ctx.progress(done, 100);
      await setTimeout(20);
    }
    return 'Finished';
  }

  @Tool({ name: 'test_logging_tool', description: 'Logs three lines' })
  @Tool({ name: 'test_tool_with_logging', description: 'Logs three lines' })
  async log(ctx: McpContext) {
    for (const line of ['Tool execution started', 'Tool processing data', 'Tool execution completed']) {
      ctx.log('info', line);
      await setTimeout(20);
    }
    return 'Finished';
  }

  @Tool({ name: 'test_routed_by_header', description: 'Mirrors an argument in a header' })
  routed(@Arg('region', { header: 'Region' }) region: string) {
    return region;
  }

  @Tool({ name: 'json_schema_2020_12_tool', description: 'Takes a raw schema', input: contactSchema })
  contact(contact: object) {
    return contact;
  }
}
