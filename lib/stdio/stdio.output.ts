/** Keeps the real stdout for the protocol, and sends what anything else writes there to stderr. */
export class StdioOutput {
  /** Resolves when the client has closed its end. */
  readonly closed: Promise<void>;
  private readonly write = process.stdout.write.bind(process.stdout);

  constructor() {
    const { stdout, stderr } = process;
    stdout.write = stderr.write.bind(stderr);
    this.closed = new Promise((resolve) => stdout.on('error', () => resolve()));
    // A client need not listen to the log.
    stderr.on('error', () => {});
  }

  /** What the client has yet to read. */
  get backlog(): number {
    return process.stdout.writableLength;
  }

  send(message: string, onSent?: () => void): void {
    this.write(`${message}\n`, onSent);
  }

  flush(): Promise<void> {
    return new Promise((resolve) => this.write('', () => resolve()));
  }
}
