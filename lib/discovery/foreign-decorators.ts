import { isRecord } from '../protocol/json.js';
import type { BootReport } from './boot-report.js';
import type { Declaration } from './declaration.js';

/** Access rules of `@rekog/mcp-nest`, by metadata key. One that a migration left behind would protect nothing. */
const FOREIGN_RULES = {
  'mcp:roles': '@ToolRoles of @rekog/mcp-nest is not enforced. Replace it with a guard.',
  'mcp:scopes': '@ToolScopes of @rekog/mcp-nest is not enforced. Replace it with @Scopes.',
};

/** The same rules as options of a run-time entry, where they often come from data that the compiler cannot check. */
const FOREIGN_OPTIONS = { requiredRoles: 'a guard', requiredScopes: '@Scopes', guards: '@UseGuards' };

export function checkForeignDecorators(declarations: readonly Declaration[], report: BootReport): void {
  for (const [key, problem] of Object.entries(FOREIGN_RULES)) {
    for (const { method, type, label } of declarations)
      if (Reflect.hasMetadata(key, method) || Reflect.hasMetadata(key, type)) report.add(label, problem);
  }
  for (const [option, cure] of Object.entries(FOREIGN_OPTIONS)) {
    for (const { options, label } of declarations)
      if (isRecord(options) && options[option] !== undefined)
        report.add(
          label,
          `the option "${option}" is not enforced. Replace it with ${cure}, in "decorators" for McpRegistry.`,
        );
  }
}
