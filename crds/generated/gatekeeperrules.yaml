# Written by "make generate" from crds/src.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gatekeeperrules.kafka-gatekeeper.io
spec:
  group: kafka-gatekeeper.io
  scope: Namespaced
  names:
    kind: GatekeeperRule
    plural: gatekeeperrules
    shortNames:
      - gkrule
      - gkr
    singular: gatekeeperrule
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
        - name: Action
          type: string
          jsonPath: .spec.action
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
          description: Checks the records that are produced to some Kafka topics, and names the owner of each
            bad one.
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
                owner:
                  description: "Where a record names its owner: in a field (key) or in a header."
                  type: object
                  properties:
                    key:
                      description: The field that names the owner, such as Tags.team.
                      type: string
                      minLength: 1
                      maxLength: 256
                    header:
                      description: The header that names the owner.
                      type: string
                      minLength: 1
                      maxLength: 256
                    default:
                      description: The owner of a record that names none. Without it, that owner is "unknown".
                      type: string
                      minLength: 1
                      maxLength: 128
                  x-kubernetes-validations:
                    - rule: "!(has(self.key) && has(self.header))"
                      message: set key or header, not both
                action:
                  default: Observe
                  description: What happens to a bad record. Observe counts it, Mark adds a header, Quarantine also
                    withholds it from consumers, and Reject fails its batch.
                  type: string
                  enum:
                    - Observe
                    - Mark
                    - Quarantine
                    - Reject
                deadLetter:
                  description: Copies each bad record to another topic, with its violations.
                  type: object
                  properties:
                    topic:
                      type: string
                      maxLength: 249
                      pattern: ^[a-zA-Z0-9._-]+$
                      description: The topic that receives the copies.
                      x-kubernetes-validations:
                        - rule: "!self.startsWith('__') && !self.startsWith('kafka-gatekeeper.')"
                          message: dead letters cannot go to an internal topic
                  required:
                    - topic
                samples:
                  description: Lets the console show the contents of recent bad records.
                  type: object
                  properties:
                    maxBytes:
                      default: 1024
                      description: The most bytes of a record that a sample keeps.
                      type: integer
                      minimum: 16
                      maximum: 4096
                      format: int64
                tombstones:
                  default: Allow
                  description: Whether a record with a null value is valid.
                  type: string
                  enum:
                    - Allow
                    - Deny
                fields:
                  default: []
                  description: The fields of a record, with their types.
                  maxItems: 512
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 256
                        description: The name of the field. A dot steps into a nested object.
                      type:
                        type: string
                        enum:
                          - string
                          - int
                          - double
                          - bool
                          - timestamp
                          - list
                          - map
                        description: The type that the value must have.
                      optional:
                        default: false
                        description: Whether the field may be absent or null.
                        type: boolean
                      rule:
                        description: A CEL expression that must hold if the field is present.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      message:
                        description: What to tell the owner when the expression is false.
                        type: string
                        minLength: 1
                        maxLength: 512
                    required:
                      - name
                      - type
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                checks:
                  default: []
                  description: Conditions on the record as a whole.
                  maxItems: 256
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 128
                        description: The name of the check in metrics and reports.
                      rule:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: A CEL expression that must hold for every record.
                      message:
                        description: What to tell the owner when the expression is false.
                        type: string
                        minLength: 1
                        maxLength: 512
                    required:
                      - name
                      - rule
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
              required:
                - topics
              description: The checks for the records of some topics.
              x-kubernetes-validations:
                - rule: "!has(self.deadLetter) || !self.topics.exists(t, t.endsWith('*') ?
                    self.deadLetter.topic.startsWith(t.substring(0, size(t) - 1)) : t ==
                    self.deadLetter.topic)"
                  message: deadLetter.topic cannot be one of the topics that this rule checks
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
                        description: Ready, Reconciling or Stalled.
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
