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

export async function start(adapter: Adapter, gate?: Gate) {
  const strategy = new McpStrategy({ ...serverInfo, transports: [new StreamableHttpTransport()] });
  const app = await createApp(adapter, { controllers: zodTools.map((tool) => controllerOf(tool, gate)) });
  strategy.setHttpAdapter(app.getHttpAdapter());
  app.connectMicroservice({ strategy });
  await app.startAllMicroservices();
  return listen(app);
}
