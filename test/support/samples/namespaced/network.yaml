apiVersion: v1
kind: Service
metadata: { name: web, labels: { app: web } }
spec:
  selector: { app: web }
  ports:
    - { name: http, port: 80, targetPort: http, appProtocol: http }
    - { name: metrics, port: 9090 }
---
apiVersion: v1
kind: Service
metadata: { name: headless }
spec:
  clusterIP: None
  clusterIPs: [None]
  publishNotReadyAddresses: true
  selector: { app: db }
  ports: [{ port: 5432 }]
---
apiVersion: v1
kind: Service
metadata: { name: selectorless }
spec: { clusterIP: None }
---
apiVersion: v1
kind: Service
metadata: { name: node-port }
spec:
  type: NodePort
  sessionAffinity: ClientIP
  sessionAffinityConfig: { clientIP: { timeoutSeconds: 600 } }
  selector: { app: dns }
  ports: [{ name: dns, port: 53, protocol: UDP }, { name: admin, port: 8053 }]
---
apiVersion: v1
kind: Service
metadata: { name: balanced }
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  loadBalancerClass: example.com/edge
  loadBalancerSourceRanges: [192.0.2.0/24]
  ipFamilyPolicy: PreferDualStack
  trafficDistribution: PreferClose
  selector: { app: web }
  ports: [{ name: https, port: 443, targetPort: 8443 }]
---
apiVersion: v1
kind: Service
metadata: { name: external }
spec: { type: ExternalName, externalName: db.example.com }
---
apiVersion: v1
kind: Endpoints
metadata: { name: backends }
subsets:
  - addresses: [{ ip: 192.0.2.2, hostname: b }, { ip: 192.0.2.1, nodeName: node-a }]
    notReadyAddresses: [{ ip: 192.0.2.3 }]
    ports: [{ name: sql, port: 5432 }, { name: admin, port: 8080 }]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: backends, labels: { kubernetes.io/service-name: backends } }
addressType: IPv4
ports: [{ name: sql, port: 5432 }]
endpoints:
  - addresses: [192.0.2.1]
    conditions: { ready: true }
    nodeName: node-a
    zone: a
    hints: { forZones: [{ name: a }] }
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: named }
addressType: FQDN
endpoints: [{ addresses: [db.example.com] }]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: shop }
spec:
  ingressClassName: edge
  tls: [{ hosts: [shop.example.com], secretName: shop-tls }]
  rules:
    - host: shop.example.com
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: web, port: { name: http } } } }
          - {
              path: /logo,
              pathType: Exact,
              backend: { resource: { apiGroup: example.com, kind: Bucket, name: assets } },
            }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: fallback }
spec:
  defaultBackend: { service: { name: web, port: { number: 80 } } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: web }
spec:
  podSelector: { matchLabels: { app: web } }
  ingress:
    - from:
        - { namespaceSelector: { matchLabels: { team: edge } }, podSelector: {} }
        - ipBlock: { cidr: 192.0.2.0/24, except: [192.0.2.128/25] }
      ports: [{ port: http }, { port: 9000, endPort: 9100 }]
  egress:
    - ports: [{ port: 53, protocol: UDP }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: deny }
spec: { podSelector: {} }
