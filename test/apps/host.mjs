// Runs in the browser: a host made of the official client and the official bridge.
/* global document, location, window */
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import {
  AppBridge,
  buildAllowAttribute,
  getToolUiResourceUri,
  PostMessageTransport,
  RESOURCE_MIME_TYPE,
} from '@modelcontextprotocol/ext-apps/app-bridge';

const info = { name: 'test-host', version: '1.0.0' };
const capabilities = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [RESOURCE_MIME_TYPE] } } };

function policyOf({
  connectDomains = [],
  resourceDomains = [],
  frameDomains = [],
  baseUriDomains = [],
} = {}) {
  const only = (origins) => origins.join(' ') || "'none'";
  return [
    `default-src ${only(resourceDomains)}`,
    ...['script', 'style'].map((kind) => `${kind}-src 'unsafe-inline' ${resourceDomains.join(' ')}`),
    `connect-src ${only(connectDomains)}`,
    `frame-src ${only(frameDomains)}`,
    `base-uri ${only(baseUriDomains)}`,
  ].join('; ');
}

/** Calls a tool, shows its result in its view, and gives the revision that was spoken. */
window.showTool = async ({ name, args, token, mode, theme }) => {
  const client = new Client(info, { capabilities, versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', location.href), { requestInit }));
  const tool = (await client.listTools()).tools.find((listed) => listed.name === name);
  const [view] = (await client.readResource({ uri: getToolUiResourceUri(tool) })).contents;
  if (view.mimeType !== RESOURCE_MIME_TYPE) throw new Error(`${view.mimeType} is no view.`);

  const { csp, permissions, prefersBorder } = view._meta.ui;
  const policy = { httpEquiv: 'Content-Security-Policy', content: policyOf(csp) };
  const frame = Object.assign(document.createElement('iframe'), {
    sandbox: 'allow-scripts',
    allow: buildAllowAttribute(permissions),
    style: `width: 440px; border: ${prefersBorder ? '1px solid #999' : 0}; border-radius: 8px`,
  });
  document.documentElement.style.colorScheme = theme;
  document.body.append(frame);

  const bridge = (window.bridge = new AppBridge(
    client,
    info,
    { serverTools: {} },
    { hostContext: { theme } },
  ));
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  const meta = Object.assign(document.createElement('meta'), policy);
  frame.srcdoc = view.text.replace(/^<!doctype html>/i, (doctype) => doctype + meta.outerHTML);
  await initialized;
  await bridge.sendToolInput({ arguments: args });
  await bridge.sendToolResult(await client.callTool({ name, arguments: args }));
  return client.getNegotiatedProtocolVersion();
};
