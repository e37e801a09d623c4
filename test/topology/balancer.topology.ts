import { once } from 'node:events';
import { createServer } from 'node:http';
import { startNginx } from '../support/nginx.js';
import { freePort } from '../support/redis.js';

describe("the sample's nginx configuration", () => {
  let server;
  let nginx;
  let received;

  beforeEach(async () => {
    received = [];
    server = createServer((request, response) => {
      received.push(request.headers);
      request
        .resume()
        .on('end', () => (request.url === '/crash' ? request.socket.destroy() : response.end()));
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const live = `127.0.0.1:${server.address().port}`;
    nginx = await startNginx([`127.0.0.1:${await freePort()}`, live, live]);
  });

  afterEach(async () => {
    await nginx?.stop();
    await once(server.close(), 'close');
  });

  it('moves a POST of the largest size on from an instance that is down, with its headers', async () => {
    const headers = { 'mcp-param-tenant_id': '7' };
    const response = await fetch(nginx.url, { method: 'POST', headers, body: Buffer.alloc(4 * 1024 * 1024) });
    expect(response.status).toBe(200);
    expect(received).toEqual([expect.objectContaining({ ...headers, host: new URL(nginx.url).host })]);
  });

  it('never sends a POST twice', async () => {
    const response = await fetch(`${nginx.origin}/crash`, { method: 'POST', body: '{}' });
    expect(response.status).toBe(502);
    expect(received).toHaveLength(1);
  });
});
