/** A mirror's idle git processes and the index's threads would otherwise hold the process open. */
export async function exitOnceWritten(status: number): Promise<never> {
  // Writes to a pipe may still be under way.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.exit(status);
}
