import { StdioExchange } from './stdio.exchange.js';

/**
 * Stands in for the GET stream of a 2025-era session. The client knows nothing of it and cannot open it again,
 * so a slow reader is not cut off: a repeat of a notification that it has yet to read is left out.
 */
export class SessionStreamExchange extends StdioExchange {
  onOpen?: () => void;
  private readonly unread = new Set<string>();

  /** First called when the stream opens. */
  keepAlive(): void {
    this.onOpen?.();
  }

  override send(message: string): boolean {
    const { output, maxBacklog } = this.channel;
    if (output.backlog > maxBacklog && this.unread.has(message)) return true;
    this.unread.add(message);
    output.send(message, () => this.unread.delete(message));
    return true;
  }
}
