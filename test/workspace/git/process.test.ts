import { expect, test } from "vitest";
import { Refusal, Unavailable } from "../../../src/domain/errors.ts";
import { failure } from "../../../src/workspace/git/process.ts";

test.each([
  ["fatal: sha1 file 'tmp_pack_x' write error. Out of diskspace", Unavailable],
  ["fatal: unable to write loose object file: No space left on device", Unavailable],
  ["fatal: unable to write new index file", Unavailable],
  ["error: cannot update ref 'refs/a': couldn't write 'refs/a.lock'", Unavailable],
  ["fatal: bad object 1234", Refusal],
])("%s", (stderr, kind) => {
  expect(failure("It failed", { status: 128, stdout: Buffer.alloc(0), stderr })).toBeInstanceOf(kind);
});
