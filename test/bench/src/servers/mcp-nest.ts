import { Payload } from '@nestjs/microservices';
import { McpController, McpStrategy, StreamableHttpTransport, Tool } from '@rekog/mcp-nest';
import { serverInfo, textResult } from '../catalogue/tools.js';
import { zodTools } from '../catalogue/zod-schemas.js';
import { type Adapter, createApp, listen } from './nest.js';

function controllerOf({ name, description, schema, run }: (typeof zodTools)[number]) {
  @McpController()
  class ToolController {
    @Tool({ name, description, parameters: schema })
    call(@Payload() input: object) {
      return textResult(run(input));
    }
  }
  return ToolController;
}

export async function start(adapter: Adapter) {
  const strategy = new McpStrategy({ ...serverInfo, transports: [new StreamableHttpTransport()] });
  const app = await createApp(adapter, { controllers: zodTools.map(controllerOf) });
  strategy.setHttpAdapter(app.getHttpAdapter());
  app.connectMicroservice({ strategy });
  await app.startAllMicroservices();
  return listen(app);
}
