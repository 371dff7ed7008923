apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Backup
    plural: backups
    shortNames:
      - bk
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Bucket
          type: string
          jsonPath: .spec.bucket
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          properties:
            status:
              type: object
              properties:
                lastBackupTime:
                  type: string
                  format: date-time
            spec:
              type: object
              required:
                - bucket
                - interval
              x-kubernetes-validations:
                - rule: "!has(self.keep) || self.keep > 0"
                  message: keep at least one backup
                - rule: self.bucket == oldSelf.bucket
                  message: the bucket cannot change
              properties:
                bucket:
                  description: The bucket to write to. It is created if it does not exist.
                  type: string
                  minLength: 3
                  pattern: (?i)^[a-z0-9.-]+$
                interval:
                  description: |-
                    The time between two backups.
                    Give it in minutes, hours or days.
                  type: string
                  pattern: ^[0-9]+(m|h|d)$
                keep:
                  description: How many backups are kept.
                  type: integer
                  format: int32
                  default: 7
                  maximum: 100
                compression:
                  type: string
                  enum:
                    - none
                    - gzip
                    - zstd
                volumes:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        maxLength: 63
                      size:
                        x-kubernetes-int-or-string: true
                        anyOf:
                          - type: integer
                          - type: string
