import type { ModuleMetadata } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { type McpContext, McpController, McpStrategy, StreamableHttpTransport, Tool } from '@rekog/mcp-nest';
import type { Gate } from '../catalogue/confirmation.js';
import { serverInfo, textResult } from '../catalogue/tools.js';
import { zodTools } from '../catalogue/zod-schemas.js';
import { type Adapter, createApp, listen } from './nest.js';

function controllerOf({ name, description, schema, run }: (typeof zodTools)[number], gate?: Gate) {
  @McpController()
  class ToolController {
    @Tool({ name, description, parameters: schema })
    call(@Payload() input: object, @Ctx() context: McpContext) {
      return gate?.(input, context.getInputResponses()) ?? textResult(run(input));
    }
  }
  return ToolController;
}

/** What a workload adds to the app and to the strategy's options. */
export type McpNestApp = ModuleMetadata & { options?: object };

export const appOf = ({ options, controllers = [], providers }: McpNestApp, gate?: Gate) => ({
  strategy: new McpStrategy({ ...serverInfo, transports: [new StreamableHttpTransport()], ...options }),
  metadata: { providers, controllers: [...zodTools.map((tool) => controllerOf(tool, gate)), ...controllers] },
});

export async function start(adapter: Adapter, gate?: Gate, additions: McpNestApp = {}) {
  const { strategy, metadata } = appOf(additions, gate);
  const app = await createApp(adapter, metadata);
  strategy.setHttpAdapter(app.getHttpAdapter());
  app.connectMicroservice({ strategy });
  await app.startAllMicroservices();
  return listen(app);
}
