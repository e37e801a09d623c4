import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { type ProtectedResource, WELL_KNOWN } from './protected-resource.js';
import { ProtectedResources } from './protected-resources.js';

type Request = IncomingMessage & { originalUrl: string };

// The document is public and takes no credentials, so any page may read it.
const CORS = { 'Access-Control-Allow-Origin': '*' };
const PREFLIGHT = { ...CORS, 'Access-Control-Allow-Methods': 'GET', 'Access-Control-Allow-Headers': '*' };

/** Serves the protected-resource metadata, as the app's first middleware: no prefix, guard or route applies to it. */
@Injectable()
export class MetadataEndpoint {
  constructor(
    private readonly resources: ProtectedResources,
    host: HttpAdapterHost,
  ) {
    // A testing module gets its adapter only after its providers are built, and an app on stdio has none.
    host.init$.subscribe(() => void host.httpAdapter?.use(WELL_KNOWN, this.serve.bind(this)));
  }

  private serve(request: Request, response: ServerResponse, next: () => void): void {
    const { method = '' } = request;
    const resource = ['GET', 'HEAD', 'OPTIONS'].includes(method) && this.find(request);
    if (!resource) next();
    else if (method === 'OPTIONS') response.writeHead(204, PREFLIGHT).end();
    else
      response
        .writeHead(200, { ...CORS, 'Content-Type': 'application/json' })
        .end(JSON.stringify(resource.metadata));
  }

  /** The root path stands for a server only where it cannot mean another. */
  private find({ originalUrl, headers }: Request): ProtectedResource | undefined {
    const path = originalUrl.replace(/\/?(\?.*)?$/, '');
    const { all } = this.resources;
    const atPath = all.filter(({ metadataUrl }) => metadataUrl.pathname === path);
    const candidates = atPath.length === 0 && path === WELL_KNOWN ? all : atPath;
    if (candidates.length < 2) return candidates[0];
    const host = String(headers['x-forwarded-host'] ?? headers.host ?? headers[':authority']).toLowerCase();
    const atHost = candidates.filter(({ metadataUrl }) => metadataUrl.host === host);
    return atHost.length === 1 ? atHost[0] : undefined;
  }
}
