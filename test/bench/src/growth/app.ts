// The measured process of the growth checks: an app of the size that its environment asks for.
import { Injectable } from '@nestjs/common';
import { createDto } from '../catalogue/dtos.js';
import { serverInfo } from '../catalogue/tools.js';
import { type Adapter, createApp, listen } from '../servers/nest.js';
import { createRuledDto, type Kind, kinds } from './kinds.js';

export interface AppSize {
  /** How many tools of each kind, named `kind_0` and so on. */
  tools: Partial<Record<Kind, number>>;
  /** DTO classes that no tool uses. */
  otherDtos?: number;
  /** The same providers and schemas, in a process that never loads this library. */
  withoutMcp?: boolean;
}

async function start(adapter: Adapter) {
  const { tools, otherDtos = 0, withoutMcp }: AppSize = JSON.parse(process.env.APP_SIZE);
  const kit = withoutMcp ? undefined : await import('nest-mcp-kit');
  const Tool = kit?.Tool ?? (() => () => {});

  for (let index = 0; index < otherDtos; index++) (index % 2 ? createRuledDto : createDto.search)();

  function serviceOf(kind: Kind, index: number) {
    const { Dto = Object, options, run } = kinds[kind](index);

    @Injectable()
    class ToolService {
      @Tool({ name: `${kind}_${index}`, description: `Tool ${index}`, ...options })
      call(input: object) {
        return run(input);
      }
    }
    Reflect.defineMetadata('design:paramtypes', [Dto], ToolService.prototype, 'call');
    return ToolService;
  }

  const providers = Object.entries(tools).flatMap(([kind, length]) =>
    Array.from({ length }, (_, index) => serviceOf(kind as Kind, index)),
  );
  const imports = kit ? [kit.McpModule.forRoot(serverInfo)] : [];
  return listen(await createApp(adapter, { imports, providers }));
}

export default {
  servers: { 'kit-fastify': () => start('fastify'), 'kit-express': () => start('express') },
};
