/** The part of an exchange whose client cancels with a message, and not by closing a connection. */
export class Cancellable {
  cancelled = false;
  private listeners?: (() => void)[];

  onCancel(listener: () => void): void {
    if (this.cancelled) listener();
    else (this.listeners ??= []).push(listener);
  }

  cancel(): void {
    this.cancelled = true;
    for (const listener of this.listeners?.splice(0) ?? []) listener();
  }
}
