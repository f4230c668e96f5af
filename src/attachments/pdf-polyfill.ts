// pdf.js needs this method, which Node 20 lacks, to list what a page draws. For its use a copy does as well as a transfer.
Object.defineProperty(ArrayBuffer.prototype, "transferToFixedLength", {
  configurable: true,
  value(this: ArrayBuffer, length: number): ArrayBuffer {
    return this.slice(0, length);
  },
});
