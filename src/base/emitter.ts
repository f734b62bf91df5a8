export interface Disposable {
  dispose(): void;
}

/** One kind of event. `on` has the shape of VS Code's `Event`. */
export class Emitter<T = void> {
  private readonly listeners = new Set<(value: T) => void>();

  readonly on = (listener: (value: T) => void): Disposable => {
    this.listeners.add(listener);
    return { dispose: () => this.listeners.delete(listener) };
  };

  fire(value: T): void {
    for (const listener of [...this.listeners]) listener(value);
  }
}
