# Written by "make generate" from crds/src.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: auditpolicies.kafka-gatekeeper.io
spec:
  group: kafka-gatekeeper.io
  scope: Namespaced
  names:
    kind: AuditPolicy
    plural: auditpolicies
    shortNames:
      - gkaudit
      - gka
    singular: auditpolicy
    categories:
      - kafka-gatekeeper
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Topics
          type: string
          jsonPath: .spec.topics
        - name: Findings
          type: integer
          jsonPath: .status.summary.openFindings
        - name: Stalled
          type: integer
          jsonPath: .status.summary.stalledGroups
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Gateway
          type: string
          jsonPath: .spec.gateway
          priority: 1
        - name: Bootstrap
          type: string
          jsonPath: .status.bootstrapServer
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: Audits that every record of some Kafka topics reaches every consumer group.
          type: object
          properties:
            spec:
              type: object
              properties:
                gateway:
                  default: default
                  description: The gateway that this resource is for, where a cluster runs several.
                  type: string
                  minLength: 1
                  maxLength: 63
                topics:
                  minItems: 1
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 250
                    pattern: ^[a-zA-Z0-9._-]*\*?$
                  description: Exact topic names, or prefixes that end in *.
                consumerGroups:
                  default: []
                  description: Groups that must consume every record. Any other group seen is audited too.
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 255
                ignoreGroups:
                  default: []
                  description: Groups to leave out, such as those whose offsets a mirror writes. Exact names, or
                    prefixes that end in *.
                  maxItems: 64
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 255
                    pattern: ^[^*]*\*?$
                fetchedBy:
                  default: []
                  description: Groups in which one client commits and others fetch, as a driver and its executors do.
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        type: string
                        minLength: 1
                        maxLength: 255
                        pattern: ^[^*]*\*?$
                        description: "The group that commits: its name, or a prefix that ends in *."
                      clients:
                        default: []
                        description: The client ids that fetch for it, or prefixes that end in *. With none, its offsets are
                          unverifiable.
                        maxItems: 16
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 255
                          pattern: ^[^*]*\*?$
                    required:
                      - group
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - group
                maxUnverifiablePercent:
                  default: 5
                  description: An alert fires when more than this share of a group's recent offsets is unverifiable
                    and not acknowledged. 100 turns it off.
                  type: number
                  minimum: 0
                  maximum: 100
                owner:
                  description: The owner label of the alerts.
                  type: string
                  minLength: 1
                  maxLength: 128
                reportEvery:
                  description: "When an audit report is sent: after so many offsets or so much time, whichever comes
                    first."
                  default: {}
                  type: object
                  properties:
                    offsets:
                      default: 10000
                      description: The most offsets that one report covers.
                      type: integer
                      minimum: 1
                      maximum: 100000000
                      format: int64
                    interval:
                      default: 5s
                      description: The longest time between two reports.
                      type: string
                      maxLength: 32
                      pattern: ^([1-9][0-9]{0,5}(ms|s|m|h))+$
                deadline:
                  default: 5m
                  description: A group that leaves records pending for longer is reported as stalled.
                  type: string
                  maxLength: 32
                  pattern: ^([1-9][0-9]{0,5}(ms|s|m|h))+$
                brokerTier:
                  default: OnDemand
                  description: When the auditor reads the topic's records from the brokers. OnDemand reads them only
                    where the reports alone give no verdict. Full reads and hashes every record.
                  type: string
                  enum:
                    - OnDemand
                    - Full
              required:
                - topics
              description: The topics whose delivery is audited.
            status:
              description: What the operator has observed.
              type: object
              properties:
                observedGeneration:
                  default: -1
                  description: The last generation that the operator has reconciled.
                  type: integer
                  format: int64
                activeGeneration:
                  description: "The generation given to the proxies: the last good one, if the newest is refused."
                  type: integer
                  format: int64
                bootstrapServer:
                  description: Where clients reach the gateway.
                  type: string
                conditions:
                  description: Ready means that every ready proxy has loaded this generation.
                  maxItems: 8
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        maxLength: 63
                        description: Ready, Reconciling, Stalled or SchemaMismatch.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether the condition holds.
                      reason:
                        type: string
                        maxLength: 128
                        description: The cause in one word, for programs.
                      message:
                        type: string
                        maxLength: 32768
                        description: The cause in a sentence, for people.
                      observedGeneration:
                        description: The generation that this condition describes.
                        type: integer
                        format: int64
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                summary:
                  description: What the audit shows now. Absent while the auditor cannot be reached.
                  type: object
                  properties:
                    partitions:
                      type: integer
                      minimum: 0
                      description: Partitions under audit.
                      format: int64
                    consumerGroups:
                      type: integer
                      minimum: 0
                      description: Consumer groups under audit.
                      format: int64
                    openFindings:
                      type: integer
                      minimum: 0
                      description: Losses, skips, corruptions and stalls that nobody has acknowledged.
                      format: int64
                    stalledGroups:
                      type: integer
                      minimum: 0
                      description: Groups that have left records pending past the deadline.
                      format: int64
                    unverifiableRanges:
                      type: integer
                      minimum: 0
                      description: Ranges for which the evidence is incomplete.
                      format: int64
                  required:
                    - partitions
                    - consumerGroups
                    - openFindings
                    - stalledGroups
                    - unverifiableRanges
              default:
                observedGeneration: -1
                conditions:
                  - type: Ready
                    status: Unknown
                    reason: WaitingForOperator
                    message: No operator has seen this yet. If that lasts, check spec.gateway and the operator.
                    lastTransitionTime: 1970-01-01T00:00:00Z
          required:
            - spec
