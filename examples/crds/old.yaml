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
            spec:
              type: object
              required:
                - bucket
                - interval
              x-kubernetes-validations:
                - rule: "!has(self.keep) || self.keep > 0"
                  message: keep at least one backup
              properties:
                bucket:
                  description: The bucket to write to. It must exist.
                  type: string
                  minLength: 1
                interval:
                  description: |-
                    The time between two backups.
                    Give it in hours or days.
                  type: string
                  pattern: ^[0-9]+(h|d)$
                keep:
                  description: How many backups are kept.
                  type: integer
                  format: int32
                  default: 7
                compression:
                  type: string
                  enum:
                    - none
                    - gzip
                volumes:
                  type: array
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
