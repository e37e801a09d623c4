import { McpAppsModule } from 'nest-mcp-kit/apps';
import { McpTelemetryModule } from 'nest-mcp-kit/otel';
import { McpTasksModule } from 'nest-mcp-kit/tasks';
import { bootError } from '../support/app.js';

it.each<[string, string, any]>([
  ['maxLiveTask', 'maxLiveTasks', McpTasksModule],
  ['cps', 'csp', McpAppsModule],
  ['captures', 'capture', McpTelemetryModule],
])('stops the boot at "%s", and suggests "%s"', async (wrong, right, module) => {
  const imports = [module.forRootAsync({ useFactory: () => ({ [wrong]: {} }) })];
  expect(await bootError({ imports })).toContain(
    `${module.name}: "${wrong}" is not an option. Did you mean "${right}"?`,
  );
});
