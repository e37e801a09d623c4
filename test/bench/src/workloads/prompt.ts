import 'reflect-metadata';
import assert from 'node:assert/strict';
import { Injectable } from '@nestjs/common';
import { Payload, RpcException } from '@nestjs/microservices';
import * as peer from '@rekog/mcp-nest';
import { IsIn, IsString, Length } from 'class-validator';
import { Prompt } from 'nest-mcp-kit';
import { z } from 'zod';
import { modernRequest, resultOf, send } from '../client.js';
import { floorOf } from '../servers/floor.js';
import { assertRefused } from '../verify-call.js';
import { compare } from '../wide.js';
import type { WorkloadDefinition } from '../workload.js';

const prompt = { name: 'draft_reply', description: 'Draft a reply to a complaint' };
const tones = ['formal', 'warm'] as const;

class ReplyDto {
  @IsString() @Length(1, 100) customer: string;
  @IsString() @Length(1, 2000) complaint: string;
  @IsIn(tones) tone: string;
}

const parameters = z.strictObject({
  customer: z.string().min(1).max(100),
  complaint: z.string().min(1).max(2000),
  tone: z.enum(tones),
});

const message = (role: 'user' | 'assistant', text: string) => ({
  role,
  content: { type: 'text' as const, text },
});
const draft = ({ customer, complaint, tone }: ReplyDto) => ({
  messages: [
    message(
      'user',
      `Write a ${tone} reply to ${customer}, and promise no refund. They wrote:\n\n${complaint}`,
    ),
    message('assistant', `Dear ${customer},`),
  ],
});

@Injectable()
class KitService {
  @Prompt(prompt)
  draft(input: ReplyDto) {
    return draft(input);
  }
}

@peer.McpController()
class PeerController {
  // mcp-nest lists a prompt's parameters, and leaves checking them to the handler.
  @peer.Prompt({ ...prompt, parameters })
  draft(@Payload() input: object) {
    const { data, error } = parameters.safeParse(input);
    if (error) throw new RpcException(error.message);
    return draft(data);
  }
}

const input = {
  customer: 'Harbour Supplies',
  complaint:
    'Our order came nine days late, two boxes were crushed, and the invoice lists "express delivery". '.repeat(
      4,
    ),
  tone: 'warm',
};
const get = (change = {}) =>
  modernRequest('prompts/get', { name: prompt.name, arguments: { ...input, ...change } });

export default {
  description: '`prompts/get` with three arguments and two messages',
  ...compare({
    kit: { providers: [KitService] },
    mcpNest: { controllers: [PeerController] },
    sdk: {
      capabilities: { prompts: {} },
      handlers: { 'prompts/get': ({ params }) => draft(parameters.parse(params.arguments)) },
    },
    floor: floorOf((params) => draft(params.arguments)),
  }),
  async verify(server) {
    assert.deepEqual(resultOf(await send(server, get())).messages, draft(input).messages, 'wrong messages');
    if (server.spec.role !== 'floor') await assertRefused(server, get({ tone: 'rude' }), 'an unknown tone');
    return get();
  },
} satisfies WorkloadDefinition;
