// What each controller creates from a template. Matches GetPodFromTemplate in k8s.io/kubernetes/pkg/controller, and the
// callers of it.

import type { User } from "../../apiserver/request.js";
import { type KindRef, refOf } from "../../object/identity.js";
import { digList, digObject, digString, isObject, type JsonObject, withValue } from "../../object/json.js";
import { JOB, POD, REPLICA_SET } from "../../object/kinds.js";
import { templateOf } from "../workloads.js";

/** A create that the server is asked for. */
export interface Create {
  readonly object: JsonObject;
  /** Absent where it is not known. */
  readonly user?: User | undefined;
}

/** A hash has up to 10 characters. Most have that many, so this errs toward a label that fits. */
const HASH = "5d8f7c6b9";
const UID = "00000000-0000-4000-8000-000000000000";
/** A CronJob names its Jobs after the minute. */
const MINUTE = "29000000";

/** The ReplicaSet or Job that stands between a workload and its Pods, if there is one, and then the Pod. */
export function createsOf(workload: JsonObject): Create[] {
  const { name, kind } = refOf(workload);
  switch (kind) {
    case "Deployment":
      return through(replicaSetOf(workload), "deployment-controller");
    case "CronJob":
      return through(jobOf(workload), "cronjob-controller");
    case "StatefulSet":
      return [{ object: statefulPodOf(workload), user: controller("statefulset-controller") }];
    case "DaemonSet": {
      const pod = podOf(workload, { "controller-revision-hash": HASH, "pod-template-generation": "1" });
      return [{ object: pod, user: controller("daemon-set-controller") }];
    }
    case "Job": {
      const labels = { "batch.kubernetes.io/job-name": name, "job-name": name };
      const uids = { "batch.kubernetes.io/controller-uid": UID, "controller-uid": UID };
      return [{ object: podOf(workload, { ...labels, ...uids }), user: controller("job-controller") }];
    }
    case "ReplicaSet":
      return [{ object: podOf(workload), user: controller("replicaset-controller") }];
    case "ReplicationController":
      return [{ object: podOf(workload), user: controller("replication-controller") }];
    default:
      return [{ object: anew(workload) }];
  }
}

function through(object: JsonObject, sender: string): Create[] {
  return [{ object, user: controller(sender) }, ...createsOf(object)];
}

function controller(name: string): User {
  return { username: `system:serviceaccount:kube-system:${name}`, groups: [] };
}

function ownedBy(owner: JsonObject, { apiVersion, kind }: KindRef, metadata: JsonObject, spec: JsonObject): JsonObject {
  const { namespace = "", ...ref } = refOf(owner);
  const ownerReferences = [{ ...ref, uid: UID, controller: true, blockOwnerDeletion: true }];
  return { apiVersion, kind, metadata: { ...metadata, namespace, ownerReferences }, spec };
}

/** A controller copies nothing else of a template's metadata. */
function marksOf(template: JsonObject | undefined, added: JsonObject = {}): JsonObject {
  const annotations = digObject(template, "metadata", "annotations");
  return { labels: { ...digObject(template, "metadata", "labels"), ...added }, ...(annotations && { annotations }) };
}

function podOf(workload: JsonObject, labels: JsonObject = {}): JsonObject {
  const template = templateOf(workload);
  const generateName = `${refOf(workload).name}-`;
  const metadata = { ...marksOf(template, labels), generateName, name: `${generateName.slice(0, 58)}x7k2p` };
  return ownedBy(workload, POD, metadata, digObject(template, "spec") ?? {});
}

function replicaSetOf(deployment: JsonObject): JsonObject {
  const hash = { "pod-template-hash": HASH };
  const { replicas = 1, selector = {} } = digObject(deployment, "spec") ?? {};
  const marks = marksOf(templateOf(deployment), hash);
  const matchLabels = { ...digObject(selector, "matchLabels"), ...hash };
  const spec = {
    replicas,
    selector: { ...(isObject(selector) && selector), matchLabels },
    template: { ...templateOf(deployment), metadata: marks },
  };
  const name = `${refOf(deployment).name.slice(0, 242)}-${HASH}`;
  const annotations = digObject(deployment, "metadata", "annotations") ?? {};
  return ownedBy(deployment, REPLICA_SET, { ...marks, annotations, name }, spec);
}

function jobOf(cronJob: JsonObject): JsonObject {
  const template = digObject(cronJob, "spec", "jobTemplate");
  const metadata = { ...marksOf(template), name: `${refOf(cronJob).name}-${MINUTE}` };
  return ownedBy(cronJob, JOB, metadata, digObject(template, "spec") ?? {});
}

/** Matches initIdentity and updateStorage. */
function statefulPodOf(statefulSet: JsonObject): JsonObject {
  const setName = refOf(statefulSet).name;
  const name = `${setName}-0`;
  const pod = podOf(statefulSet, {
    "controller-revision-hash": `${setName}-${HASH}`,
    "statefulset.kubernetes.io/pod-name": name,
    "apps.kubernetes.io/pod-index": "0",
  });
  const claims = digList(statefulSet, "spec", "volumeClaimTemplates").map((claim) =>
    digString(claim, "metadata", "name"),
  );
  const volumes = [
    ...claims.map((claim = "") => ({ name: claim, persistentVolumeClaim: { claimName: `${claim}-${name}` } })),
    ...digList(pod, "spec", "volumes").filter((volume) => !claims.includes(digString(volume, "name"))),
  ];
  const subdomain = digString(statefulSet, "spec", "serviceName") ?? "";
  const spec = { ...digObject(pod, "spec"), hostname: name, subdomain, volumes };
  return { ...withValue(pod, ["metadata", "name"], name), spec };
}

/** A Pod that exists, as whoever made it would send it again. */
function anew(pod: JsonObject): JsonObject {
  const { namespace = "", name } = refOf(pod);
  const { nodeName: _node, ephemeralContainers: _debuggers, ...stated } = digObject(pod, "spec") ?? {};
  const { priority: _priority, preemptionPolicy: _preemption, overhead: _overhead, ...spec } = stated;
  const ownerReferences = digList(pod, "metadata", "ownerReferences");
  return { ...POD, metadata: { ...marksOf(pod), namespace, name, ownerReferences }, spec };
}
