import { Inject } from '@nestjs/common';
import {
  assertValidOptions,
  type Call,
  type Entry,
  type McpConfig,
  type McpServer,
  McpServers,
  unknownOptions,
} from '../extension/index.js';
import { type JsonObject, McpError, McpExtension, type McpExtensionHooks } from '../index.js';
import { APPS_OPTIONS, type McpAppsOptions } from './apps.options.js';
import {
  APP_MIME_TYPE,
  APPS,
  rendersHtml,
  supportsApps,
  type ToolMeta,
  uiOf,
  type ViewMeta,
  withUi,
} from './apps.protocol.js';
import { toolProblems, uriProblems, viewProblems } from './meta-problems.js';

/** Deprecated, but the only link that the first hosts read. */
const FLAT_LINK = 'ui/resourceUri';

const isView = (entry: Entry | undefined): boolean => entry?.definition.mimeType === APP_MIME_TYPE;

function refuse(problems: string[]): void {
  if (problems.length > 0) throw new Error(problems.join(' '));
}

/** Works on `_meta.ui` as it is listed, so entries from the registry get the same checks as decorated ones. */
@McpExtension(APPS, { legacy: (declared) => ({ mimeTypes: rendersHtml(declared) ? [APP_MIME_TYPE] : [] }) })
export class AppsExtension implements McpExtensionHooks {
  /** Set by the first app-only tool, since the hook makes every list private and built for its caller. */
  isListed?: McpExtensionHooks['isListed'];
  private readonly appOnly = new WeakSet<Entry>();

  constructor(
    @Inject(APPS_OPTIONS) private readonly defaults: McpAppsOptions,
    private readonly servers: McpServers,
  ) {
    assertValidOptions('McpAppsModule', [
      ...unknownOptions(defaults, { csp: true, domain: true }),
      ...viewProblems(defaults),
    ]);
  }

  onEntry(entry: Entry, server: McpConfig): void {
    const ui = uiOf(entry.definition._meta);
    if (isView(entry)) this.addView(entry, ui);
    else if (entry.handler.declaration.kind === 'Tool') this.addTool(entry, ui, server);
  }

  async authorize(call: Call): Promise<void> {
    const entry = call.entry as Entry;
    if (this.isOffered(call, entry)) return;
    // The guards speak first, so that a stranger cannot probe for names.
    await entry.handler.pipeline.authorize(call);
    throw McpError.missingCapability({ extensions: { [APPS]: { mimeTypes: [APP_MIME_TYPE] } } });
  }

  /** A client without Apps knows nothing of visibility, and would hand an app-only tool to its model. */
  private isOffered({ meta }: Call, entry: Entry): boolean {
    return !this.appOnly.has(entry) || supportsApps(meta.clientCapabilities);
  }

  private addView({ key, definition }: Entry, ui: JsonObject): void {
    refuse([...uriProblems(key), ...viewProblems(ui)]);
    const { csp, domain = this.defaults.domain } = ui as ViewMeta;
    const merged = this.defaults.csp ? { ...this.defaults.csp, ...csp } : csp;
    definition._meta = withUi(definition._meta, { csp: merged, domain });
  }

  private addTool(entry: Entry, ui: JsonObject, server: McpConfig): void {
    const { definition } = entry;
    const { catalog } = this.servers.all.find(({ config }) => config === server) as McpServer;
    refuse([...toolProblems(ui, (uri) => isView(catalog.find('resources', uri)))]);
    const { resourceUri, visibility } = ui as ToolMeta;
    if (resourceUri) definition._meta = { ...(definition._meta as JsonObject), [FLAT_LINK]: resourceUri };
    if (visibility && !visibility.includes('model')) {
      this.appOnly.add(entry);
      this.isListed ??= (call, listed) => this.isOffered(call, listed);
    }
  }
}
