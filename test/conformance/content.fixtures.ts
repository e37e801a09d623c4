import { Injectable } from '@nestjs/common';
import { Arg, Complete, Prompt, type PromptMessage, Resource } from 'nest-mcp-kit';
import { PNG } from './media.js';

@Injectable()
export class ContentFixtures {
  @Resource('test://static-text', { description: 'Fixed text' })
  @Resource('test://watched-resource', { description: 'Text to subscribe to' })
  text() {
    return 'This is the content of the static text resource.';
  }

  @Resource('test://static-binary', { description: 'An image', mimeType: 'image/png' })
  binary() {
    return PNG;
  }

  @Resource('test://template/{id}/data', { description: 'Data by id' })
  data(@Arg('id') id: string) {
    return { id, templateTest: true, data: `Data for ID: ${id}` };
  }

  @Prompt({ name: 'test_simple_prompt', description: 'Takes no arguments' })
  simple() {
    return 'This is a simple prompt for testing.';
  }

  @Prompt({ name: 'test_prompt_with_arguments', description: 'Takes two arguments' })
  withArguments(@Arg('arg1') first: string, @Arg('arg2') second: string) {
    return `Prompt with arguments: arg1='${first}', arg2='${second}'`;
  }

  @Complete({ prompt: 'test_prompt_with_arguments', argument: 'arg1' })
  suggest(typed: string) {
    return ['paris', 'park', 'test'].filter((word) => word.startsWith(typed));
  }

  @Prompt({ name: 'test_prompt_with_embedded_resource', description: 'Embeds a resource' })
  withResource(@Arg('resourceUri') uri: string): PromptMessage[] {
    return [
      {
        role: 'user',
        content: { type: 'resource', resource: { uri, mimeType: 'text/plain', text: 'Embedded.' } },
      },
      { role: 'user', content: 'Summarise the resource.' },
    ];
  }

  @Prompt({ name: 'test_prompt_with_image', description: 'Embeds an image' })
  withImage(): PromptMessage[] {
    return [
      { role: 'user', content: { type: 'image', data: PNG.toString('base64'), mimeType: 'image/png' } },
      { role: 'user', content: 'Describe the image.' },
    ];
  }
}
