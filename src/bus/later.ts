/** Thrown by a handler that must wait its turn. The message comes again, and no try is used up. */
export class Later extends Error {
  override name = "Later";
  readonly delayMs: number;

  constructor(reason: string, delayMs: number) {
    super(reason);
    this.delayMs = delayMs;
  }
}
