import type { HostRequest } from '../config/mcp-options.interface.js';
import { TEST_USER } from '../config/principal.js';
import { HttpTransport } from '../http/http.transport.js';
import type { McpServer } from '../server/mcp.server.js';

/** The path of a server's endpoint, with the app's global prefix. */
export const httpPathOf = ({ moduleRef }: McpServer): string => moduleRef.get(HttpTransport).path;

/** The `user` that the test client gave a request. One that came over the wire has none. */
export const testUserOf = (request: HostRequest & { raw?: object }): unknown =>
  Reflect.get(request.raw ?? request, TEST_USER);
