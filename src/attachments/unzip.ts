import { Gunzip, Unzip, UnzipInflate } from "fflate";
import { PermanentError } from "../base/errors.ts";
import type { Translate } from "../domain/language.ts";

// To stop zip bombs, the bytes are counted as they come out: the sizes that an archive states can lie.

const MOST_UNZIPPED_MB = 20;
const MOST_FILES = 5000;
/**
 * How much is unzipped at a time. Deflate expands about a thousandfold at most, so one step cannot overshoot the size
 * limit by much.
 */
const STEP_BYTES = 8 * 1024;

/** Returns the files of a zip archive whose paths match `wanted`. */
export function unzip(bytes: Uint8Array, wanted: RegExp, t: Translate): Map<string, Buffer> {
  const chunks = new Map<string, Uint8Array[]>();
  const count = createSizeCounter(t);
  let files = 0;
  const archive = new Unzip((file) => {
    if (++files > MOST_FILES)
      throw new PermanentError(
        t({ en: `it unzips to more than ${MOST_FILES} files`, ko: `압축을 풀면 파일이 ${MOST_FILES}개가 넘습니다` }),
      );
    if (!wanted.test(file.name)) return;
    chunks.set(file.name, []);
    file.ondata = (error, chunk) => {
      if (error) throw error;
      count(chunk);
      chunks.get(file.name)?.push(chunk);
    };
    file.start();
  });
  archive.register(UnzipInflate);
  pushInSteps(bytes, archive);
  return new Map([...chunks].map(([path, pieces]) => [path, Buffer.concat(pieces)]));
}

export function gunzip(bytes: Uint8Array, t: Translate): Buffer {
  const chunks: Uint8Array[] = [];
  const count = createSizeCounter(t);
  const stream = new Gunzip((chunk) => {
    count(chunk);
    chunks.push(chunk);
  });
  pushInSteps(bytes, stream);
  return Buffer.concat(chunks);
}

function pushInSteps(bytes: Uint8Array, stream: Unzip | Gunzip): void {
  for (let at = 0; at < bytes.length; at += STEP_BYTES) {
    stream.push(bytes.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= bytes.length);
  }
}

function createSizeCounter(t: Translate): (chunk: Uint8Array) => void {
  let total = 0;
  return (chunk) => {
    total += chunk.length;
    if (total <= MOST_UNZIPPED_MB * 2 ** 20) return;
    throw new PermanentError(
      t({ en: `it unzips to more than ${MOST_UNZIPPED_MB} MB`, ko: `압축을 풀면 ${MOST_UNZIPPED_MB} MB가 넘습니다` }),
    );
  };
}
