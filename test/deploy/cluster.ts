import { generateKeyPairSync, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { freePort } from "../support/port.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { answers, startServer } from "./programs.ts";

/** A real kube-apiserver and etcd on loopback. It validates and stores; with no node, it runs nothing. */
export async function startCluster() {
  const dir = scratch();
  const [clients, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const etcd = await startServer(
    "etcd",
    [
      ...[
        "--data-dir=etcd",
        "--unsafe-no-fsync",
        `--listen-client-urls=${clients}`,
        `--advertise-client-urls=${clients}`,
      ],
      ...[
        `--listen-peer-urls=${peers}`,
        `--initial-advertise-peer-urls=${peers}`,
        `--initial-cluster=default=${peers}`,
      ],
    ],
    () => answers(`${clients}/health`),
    { cwd: dir },
  );

  const [port, token] = [await freePort(), randomUUID()];
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  writeFileSync(join(dir, "key.pem"), privateKey.export({ type: "pkcs1", format: "pem" }));
  writeFileSync(join(dir, "tokens.csv"), `${token},admin,1,system:masters\n`);
  const cluster = { server: `https://127.0.0.1:${port}`, "certificate-authority": join(dir, "apiserver.crt") };
  const config = {
    clusters: [{ name: "test", cluster }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    "current-context": "test",
  };
  writeFileSync(join(dir, "config"), JSON.stringify(config), { mode: 0o600 });
  const run = execa({ env: { KUBECONFIG: join(dir, "config"), KUBECACHEDIR: join(dir, "cache") } });

  const server = await startServer(
    "kube-apiserver",
    [
      ...[`--etcd-servers=${clients}`, "--bind-address=127.0.0.1", `--secure-port=${port}`, `--cert-dir=${dir}`],
      ...["--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"],
      ...["--token-auth-file=tokens.csv", "--service-account-issuer=test"],
      ...["--service-account-key-file=key.pem", "--service-account-signing-key-file=key.pem"],
    ],
    () => run("kubectl", ["get", "--raw", "/readyz"]),
    { cwd: dir },
  ).catch(async (error) => {
    await etcd.stop();
    throw error;
  });

  return {
    run,
    /** Makes a kind of the Prometheus Operator's known, without its schema. */
    async addKind(kind: string) {
      const plural = `${kind.toLowerCase()}s`;
      const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
      const versions = [{ name: "v1", served: true, storage: true, schema }];
      const name = `${plural}.monitoring.coreos.com`;
      const definition = {
        ...{ apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", metadata: { name } },
        spec: { group: "monitoring.coreos.com", scope: "Namespaced", names: { kind, plural }, versions },
      };
      await run("kubectl", ["create", "--filename", "-"], { input: JSON.stringify(definition) });
      await until(name, async () => !(await run("kubectl", ["get", name], { reject: false })).failed);
    },
    async stop() {
      await server.stop();
      await etcd.stop();
    },
  };
}
