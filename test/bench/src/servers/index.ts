export interface ServerSpec {
  id: string;
  label: string;
  /** The floor checks nothing, and neither it nor the plain route knows the protocol's handshake. */
  role: 'kit' | 'peer' | 'route' | 'floor';
  /** A file of this folder, and the argument of its `start`. Each process loads only its own. */
  start: [file: string, variant: string];
  /** The only workloads that it takes part in. */
  workloads?: string[];
}

export const servers: ServerSpec[] = [
  { id: 'kit-fastify', label: 'nest-mcp-kit, Fastify', role: 'kit', start: ['kit', 'fastify'] },
  { id: 'kit-express', label: 'nest-mcp-kit, Express', role: 'kit', start: ['kit', 'express'] },
  { id: 'mcp-nest-fastify', label: 'mcp-nest, Fastify', role: 'peer', start: ['mcp-nest', 'fastify'] },
  { id: 'mcp-nest-express', label: 'mcp-nest, Express', role: 'peer', start: ['mcp-nest', 'express'] },
  { id: 'sdk-low', label: 'official SDK, low level', role: 'peer', start: ['sdk', 'low'] },
  { id: 'sdk-high', label: 'official SDK, McpServer', role: 'peer', start: ['sdk', 'high'] },
  {
    id: 'pipe-fastify',
    label: 'ValidationPipe route, Fastify',
    role: 'route',
    start: ['validation-pipe', 'fastify'],
    workloads: ['small', 'large'],
  },
  { id: 'floor-fastify', label: 'floor, Fastify', role: 'floor', start: ['floor', 'fastify'] },
  { id: 'floor-express', label: 'floor, Express', role: 'floor', start: ['floor', 'express'] },
];
