import { isRecord } from '../extension/index.js';
import type { JsonObject } from '../index.js';

export const APPS = 'io.modelcontextprotocol/ui';
export const APP_MIME_TYPE = 'text/html;profile=mcp-app';

export const AUDIENCES = ['model', 'app'] as const;
export const DISPLAY_MODES = ['inline', 'fullscreen', 'pip'] as const;
export const PERMISSIONS = ['camera', 'microphone', 'geolocation', 'clipboardWrite'] as const;

/** The origins that a view may reach, such as `https://*.example.com`. Hosts block all others. */
export interface ViewCsp {
  /** For `fetch` and WebSockets. */
  connectDomains?: string[];
  /** For scripts, styles, images, fonts and media. */
  resourceDomains?: string[];
  /** For nested frames. */
  frameDomains?: string[];
  /** For `<base>`. */
  baseUriDomains?: string[];
}

/** A view's `_meta.ui`. */
export interface ViewMeta {
  csp?: ViewCsp;
  /** Such as `{ camera: {} }`. A host may refuse. */
  permissions?: Partial<Record<(typeof PERMISSIONS)[number], Record<string, never>>>;
  /** A stable origin for the view's sandbox, in the form that the host prescribes. */
  domain?: string;
  /** Whether the host draws a border and a background. Default: the host decides. */
  prefersBorder?: boolean;
  availableDisplayModes?: (typeof DISPLAY_MODES)[number][];
  preferredDisplayMode?: (typeof DISPLAY_MODES)[number];
}

/** A tool's `_meta.ui`. */
export interface ToolMeta {
  /** The `@AppResource` that shows the tool's result. */
  resourceUri?: string;
  /** Who may call it: the model, this server's views, or by default both. It is no access control. */
  visibility?: (typeof AUDIENCES)[number][];
}

export const rendersHtml = (settings: JsonObject | undefined): boolean =>
  Array.isArray(settings?.mimeTypes) && settings.mimeTypes.includes(APP_MIME_TYPE);

/** Whether a client shows views, by `McpContext.clientCapabilities`. */
export const supportsApps = (capabilities?: { extensions?: Record<string, JsonObject> }): boolean =>
  rendersHtml(capabilities?.extensions?.[APPS]);

export const uiOf = (meta: unknown): JsonObject => (isRecord(meta) && isRecord(meta.ui) ? meta.ui : {});

/** A copy of a `_meta`, with those of the fields that are set added to its `ui`. */
export function withUi(meta: unknown, fields: object): JsonObject {
  const set = Object.entries(fields).filter(([, value]) => value !== undefined);
  return { ...(meta as JsonObject), ui: { ...uiOf(meta), ...Object.fromEntries(set) } };
}
