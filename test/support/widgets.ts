/** A Widget CRD whose `spec` has these properties. `spec` and `root` add keywords to those two nodes. */
export function widgetCrd(properties, { group = "example.com", spec = {}, root = {}, versions = ["v1"] } = {}) {
  const openAPIV3Schema = { type: "object", properties: { spec: { type: "object", properties, ...spec } }, ...root };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        schema: { openAPIV3Schema },
      })),
    },
  };
}

export function widget(name, spec, apiVersion = "example.com/v1") {
  return { apiVersion, kind: "Widget", metadata: { name, namespace: "default" }, ...(spec && { spec }) };
}
