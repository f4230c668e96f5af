import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";

const MEGABYTES = 512;

export type SmallDisk = NonNullable<Awaited<ReturnType<typeof mountSmallDisk>>>;

/** A tmpfs at `dir`. Where mounting is not allowed there is only a folder, and nothing to fill. */
export async function mountSmallDisk(dir: string) {
  mkdirSync(dir, { recursive: true });
  const { failed } = await execa("mount", ["-t", "tmpfs", "-o", `size=${MEGABYTES}m`, "tmpfs", dir], { reject: false });
  if (failed) return undefined;
  const filler = join(dir, "filler");
  return {
    /** Takes whatever is free. It can be called again for what has been freed since. */
    async fill() {
      const append = ["if=/dev/zero", `of=${filler}`, "bs=1M", `count=${MEGABYTES}`, "oflag=append", "conv=notrunc"];
      await execa("dd", append, { reject: false });
    },
    free: () => rm(filler, { force: true }),
    unmount: () => execa("umount", ["--lazy", dir]),
  };
}
