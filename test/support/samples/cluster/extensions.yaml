# These configure the server that holds them, so each matches nothing and points nowhere beyond loopback.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.samples.example.com }
spec:
  group: samples.example.com
  scope: Namespaced
  names: { plural: widgets, kind: Widget, categories: [samples] }
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: { specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas }
      additionalPrinterColumns: [{ name: Colour, type: string, jsonPath: .spec.colour }]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [colour]
              properties:
                colour: { type: string, enum: [red, green] }
                replicas: { type: integer, minimum: 0, default: 1 }
                port: { x-kubernetes-int-or-string: true }
                config: { type: object, x-kubernetes-preserve-unknown-fields: true }
                tags: { type: object, additionalProperties: { type: string } }
                parts:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: { type: object, required: [name], properties: { name: { type: string } } }
            status: { type: object, properties: { replicas: { type: integer } } }
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: { name: v1.nothing.example.com }
spec:
  group: nothing.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 10
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: mutate }
webhooks:
  - name: mutate.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    reinvocationPolicy: IfNeeded
    timeoutSeconds: 1
    clientConfig: { url: "https://127.0.0.1:1/mutate" }
    objectSelector: { matchLabels: { example.com/never: set } }
    rules: [{ apiGroups: [nothing.example.com], apiVersions: [v1], operations: [CREATE], resources: [nothings] }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: validate }
webhooks:
  - name: validate.example.com
    admissionReviewVersions: [v1, v1beta1]
    sideEffects: NoneOnDryRun
    failurePolicy: Ignore
    clientConfig: { service: { namespace: nowhere, name: nothing, path: /validate } }
    namespaceSelector:
      matchExpressions: [{ key: example.com/never, operator: Exists }]
    matchConditions: [{ name: never, expression: "false" }]
    rules:
      - apiGroups: [nothing.example.com]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [nothings]
        scope: Namespaced
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: policy }
spec:
  failurePolicy: Ignore
  paramKind: { apiVersion: v1, kind: ConfigMap }
  matchConstraints:
    resourceRules:
      - { apiGroups: [nothing.example.com], apiVersions: [v1], operations: [CREATE], resources: [nothings] }
  variables: [{ name: size, expression: object.spec.size }]
  validations: [{ expression: variables.size < 10, message: Too large, reason: Invalid }]
  auditAnnotations: [{ key: size, valueExpression: string(variables.size) }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: binding }
spec:
  policyName: nothing
  validationActions: [Audit]
  paramRef: { name: nothing, namespace: nowhere, parameterNotFoundAction: Allow }
  matchResources: { objectSelector: { matchLabels: { example.com/never: set } } }
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: { name: nobody }
spec:
  matchingPrecedence: 9500
  priorityLevelConfiguration: { name: global-default }
  distinguisherMethod: { type: ByUser }
  rules:
    - subjects:
        - { kind: User, user: { name: nobody } }
        - { kind: ServiceAccount, serviceAccount: { namespace: nowhere, name: nobody } }
      resourceRules: [{ verbs: [get], apiGroups: [nothing.example.com], resources: [nothings], namespaces: [nowhere] }]
      nonResourceRules: [{ verbs: [get], nonResourceURLs: [/nothing] }]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: { name: unused }
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 0
    lendablePercent: 50
    limitResponse: { type: Queue, queuing: { queues: 4, handSize: 2, queueLengthLimit: 10 } }
