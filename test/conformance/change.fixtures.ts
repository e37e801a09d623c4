import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { McpRegistry, Tool } from 'nest-mcp-kit';

const newEntry = () => ({ name: `added_${randomUUID()}`, description: 'Added at run time' });

@Injectable()
export class ChangeFixtures {
  constructor(private readonly registry: McpRegistry) {}

  @Tool({ name: 'test_trigger_tool_change', description: 'Adds a tool' })
  addTool() {
    return this.registry.addTool(newEntry(), () => 'Hello');
  }

  @Tool({ name: 'test_trigger_prompt_change', description: 'Adds a prompt' })
  addPrompt() {
    return this.registry.addPrompt(newEntry(), () => 'Hello');
  }
}
