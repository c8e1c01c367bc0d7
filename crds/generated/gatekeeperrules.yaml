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
                  description: "Where a record names its owner: in a field, in a header, or by an expression."
                  type: object
                  properties:
                    key:
                      description: The field that names the owner, such as Tags.team.
                      type: string
                      minLength: 1
                      maxLength: 256
                    keys:
                      description: Fields to try in order. The first that holds a name gives the owner.
                      minItems: 1
                      maxItems: 16
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 256
                    expression:
                      description: A CEL expression that gives the owner's name.
                      type: string
                      minLength: 1
                      maxLength: 4096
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
                    ignoreCase:
                      description: Whether names that differ only in letter case or outer spaces are one owner.
                      type: boolean
                    map:
                      description: Gives the owner for a name in a record, such as the team of an account.
                      type: object
                      maxProperties: 4096
                      additionalProperties:
                        type: string
                        minLength: 1
                        maxLength: 128
                  x-kubernetes-validations:
                    - rule: "(has(self.key) ? 1 : 0) + (has(self.header) ? 1 : 0) <= 1"
                      message: set key or header, not both
                    - rule: "(has(self.key) || has(self.header) ? 1 : 0) + (has(self.keys) ? 1 : 0) +
                        (has(self.expression) ? 1 : 0) <= 1"
                      message: set only one of key, keys, header and expression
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
                when:
                  description: A CEL expression that says which records the rule applies to.
                  type: string
                  minLength: 1
                  maxLength: 4096
                root:
                  description: The field at which the rule's paths start, such as payload.after.
                  type: string
                  minLength: 1
                  maxLength: 256
                closed:
                  description: Whether the record, or its root, may hold only the fields that the rule declares.
                  type: boolean
                key:
                  description: Makes paths such as kafka.key.id name the fields of the record's key.
                  type: object
                  properties:
                    format:
                      description: How the key is written. A key that names a schema in the registry is read by it.
                      type: string
                      enum:
                        - json
                        - avro
                        - protobuf
                    subject:
                      description: The subject in the schema registry of which the schema must be a version.
                      type: string
                      minLength: 1
                      maxLength: 512
                    avro:
                      description: The Avro schema, as text, of records with no framing.
                      type: string
                      minLength: 1
                      maxLength: 131072
                    protobuf:
                      description: The Protobuf schema of records with no framing.
                      type: object
                      properties:
                        source:
                          type: string
                          minLength: 1
                          maxLength: 131072
                          description: The text of the .proto file.
                        message:
                          description: The full name of the message. Without it, the first in the file.
                          type: string
                          minLength: 1
                          maxLength: 512
                      required:
                        - source
                    jsonSchema:
                      description: A JSON Schema that records must fit, from draft-07 to 2020-12.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-map-type: atomic
                  x-kubernetes-validations:
                    - rule: "(has(self.subject) ? 1 : 0) + (has(self.avro) ? 1 : 0) + (has(self.protobuf) ? 1 : 0) +
                        (has(self.jsonSchema) ? 1 : 0) <= 1"
                      message: set at most one of subject, avro, protobuf, jsonSchema
                schema:
                  description: How the record's value is read.
                  type: object
                  properties:
                    subject:
                      description: The subject in the schema registry of which the schema must be a version.
                      type: string
                      minLength: 1
                      maxLength: 512
                    avro:
                      description: The Avro schema, as text, of records with no framing.
                      type: string
                      minLength: 1
                      maxLength: 131072
                    protobuf:
                      description: The Protobuf schema of records with no framing.
                      type: object
                      properties:
                        source:
                          type: string
                          minLength: 1
                          maxLength: 131072
                          description: The text of the .proto file.
                        message:
                          description: The full name of the message. Without it, the first in the file.
                          type: string
                          minLength: 1
                          maxLength: 512
                      required:
                        - source
                    jsonSchema:
                      description: A JSON Schema that records must fit, from draft-07 to 2020-12.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-map-type: atomic
                    ignore:
                      description: Whether the rule reads only the key and headers, so the value may be anything.
                      type: boolean
                  x-kubernetes-validations:
                    - rule: "(has(self.subject) ? 1 : 0) + (has(self.avro) ? 1 : 0) + (has(self.protobuf) ? 1 : 0) +
                        (has(self.jsonSchema) ? 1 : 0) + (has(self.ignore) && self.ignore ? 1 : 0)
                        <= 1"
                      message: set at most one of subject, avro, protobuf, jsonSchema, ignore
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
                        description: The name of the field. A dot steps into a nested object, and [] into each item of a
                          list.
                      type:
                        type: string
                        enum:
                          - string
                          - int
                          - double
                          - decimal
                          - bool
                          - timestamp
                          - date
                          - list
                          - map
                        description: The type that the value must have.
                      optional:
                        default: false
                        description: Whether the field may be absent or null.
                        type: boolean
                      nullable:
                        description: Whether the field may be null. Its key must still be there, unless it is optional.
                        type: boolean
                      fromString:
                        description: Whether the value may also come inside a string, as in "12" or JSON text.
                        type: boolean
                      formats:
                        description: The ways in which a string, decimal, timestamp or date may be written.
                        minItems: 1
                        maxItems: 8
                        type: array
                        items:
                          type: string
                          enum:
                            - uuid
                            - email
                            - url
                            - ip
                            - ipv4
                            - ipv6
                            - currency
                            - country
                            - base64
                            - rfc3339
                            - sql
                            - epochSeconds
                            - epochMillis
                            - epochMicros
                            - epochNanos
                            - epochDays
                      zone:
                        description: The time zone of a sql timestamp that has no offset. Without it, UTC.
                        type: string
                        minLength: 1
                        maxLength: 64
                      scale:
                        description: How many digits of a base64 decimal lie after the point.
                        type: integer
                        minimum: -100
                        maximum: 100
                        format: int64
                      closed:
                        description: Whether a map may hold only the fields that the rule declares in it.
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
                      action:
                        description: What happens to a record that fails this check, in place of the rule's action.
                        type: string
                        enum:
                          - Observe
                          - Mark
                          - Quarantine
                          - Reject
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
                      action:
                        description: What happens to a record that fails this check, in place of the rule's action.
                        type: string
                        enum:
                          - Observe
                          - Mark
                          - Quarantine
                          - Reject
                    required:
                      - name
                      - rule
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                lists:
                  description: Reference lists by name, for expressions such as currency in lists.currencies.
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      values:
                        description: The entries themselves.
                        maxItems: 500000
                        type: array
                        items:
                          type: string
                      file:
                        description: A file that holds the entries. On Kubernetes, it is in the volume that the chart's
                          lists.volumes gives the rule's namespace.
                        type: string
                        minLength: 1
                        maxLength: 1024
                      configMap:
                        description: A ConfigMap that holds the entries.
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            description: A ConfigMap in the rule's namespace.
                          key:
                            type: string
                            minLength: 1
                            maxLength: 253
                            description: The key that holds the entries.
                        required:
                          - name
                          - key
                      column:
                        description: The header of the column that holds the entries, or the key in a list of objects.
                        type: string
                        minLength: 1
                        maxLength: 256
                      columnNumber:
                        description: The column that holds the entries, from 1, in a table that has no header.
                        type: integer
                        minimum: 1
                        maximum: 1024
                        format: int64
                    x-kubernetes-validations:
                      - rule: "(has(self.values) ? 1 : 0) + (has(self.file) ? 1 : 0) + (has(self.configMap) ? 1 : 0) == 1"
                        message: set one of values, file, configMap
                  maxProperties: 32
                exemptions:
                  description: Violations that are counted, but neither enforced nor alerted, until a set time.
                  maxItems: 256
                  type: array
                  items:
                    type: object
                    properties:
                      owner:
                        type: string
                        minLength: 1
                        maxLength: 128
                        description: The owner whose violations are exempt, as owner.map names it.
                      checks:
                        description: The names of the exempt fields and checks. Without it, all are exempt.
                        minItems: 1
                        maxItems: 256
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 256
                      until:
                        type: string
                        maxLength: 64
                        description: When the exemption ends, such as 2027-03-01T09:00:00Z. A date alone means the start of
                          that day in UTC.
                      reason:
                        description: Why the owner is exempt.
                        type: string
                        minLength: 1
                        maxLength: 512
                    required:
                      - owner
                      - until
                alert:
                  description: When this rule's violations raise an alert. Without it, the first one does.
                  type: object
                  properties:
                    above:
                      description: The share of an owner's records that may be bad, such as 0.01 for 1%.
                      type: number
                      minimum: 0
                      maximum: 1
                    for:
                      description: How long the share must stay above that.
                      type: string
                      maxLength: 32
                      pattern: ^([1-9][0-9]{0,5}(s|m|h|d))+$
                monitors:
                  description: Checks over the stream, for errors that no single record shows.
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 128
                        description: The name of the monitor in metrics and alerts.
                      per:
                        default: topic
                        description: What has a series of its own.
                        type: string
                        enum:
                          - topic
                          - owner
                      freshness:
                        description: Fails when records stop coming.
                        type: object
                        properties:
                          within:
                            type: string
                            maxLength: 32
                            pattern: ^([1-9][0-9]{0,5}(s|m|h|d))+$
                            description: The longest silence that is healthy.
                          owners:
                            description: The owners that must send. By default, each owner from its first record on.
                            minItems: 1
                            maxItems: 1000
                            type: array
                            items:
                              type: string
                              minLength: 1
                              maxLength: 128
                        required:
                          - within
                      volume:
                        description: Bounds the number of records in a window.
                        type: object
                        properties:
                          window:
                            type: string
                            maxLength: 32
                            pattern: ^([1-9][0-9]{0,5}(s|m|h|d))+$
                            description: The length of the windows that are judged.
                          min:
                            description: The least that a window may hold.
                            type: number
                          max:
                            description: The most that a window may hold.
                            type: number
                          change:
                            description: How far a window may be from the same window a week before. With 0.5, neither may be
                              over 1.5 times the other.
                            type: number
                            minimum: 0
                            exclusiveMinimum: true
                          zone:
                            description: "For change: the time zone whose clocks the traffic follows, such as Europe/Paris."
                            type: string
                            minLength: 1
                            maxLength: 64
                        required:
                          - window
                      sum:
                        description: Bounds a field's total in a window.
                        type: object
                        properties:
                          field:
                            type: string
                            minLength: 1
                            maxLength: 256
                            description: A declared field that holds a number.
                          window:
                            type: string
                            maxLength: 32
                            pattern: ^([1-9][0-9]{0,5}(s|m|h|d))+$
                            description: The length of the windows that are judged.
                          min:
                            description: The least that a window may hold.
                            type: number
                          max:
                            description: The most that a window may hold.
                            type: number
                          change:
                            description: How far a window may be from the same window a week before. With 0.5, neither may be
                              over 1.5 times the other.
                            type: number
                            minimum: 0
                            exclusiveMinimum: true
                          zone:
                            description: "For change: the time zone whose clocks the traffic follows, such as Europe/Paris."
                            type: string
                            minLength: 1
                            maxLength: 64
                        required:
                          - field
                          - window
                      unique:
                        description: Fails when a key comes twice.
                        type: object
                        properties:
                          fields:
                            minItems: 1
                            maxItems: 16
                            type: array
                            items:
                              type: string
                              minLength: 1
                              maxLength: 256
                            description: The fields that make the key.
                          window:
                            type: string
                            maxLength: 32
                            pattern: ^([1-9][0-9]{0,5}(s|m|h|d))+$
                            description: How long a key may not come again.
                        required:
                          - fields
                          - window
                      outlier:
                        description: Fails on a value that is far above the usual ones.
                        type: object
                        properties:
                          field:
                            type: string
                            minLength: 1
                            maxLength: 256
                            description: A declared field that holds a number.
                          factor:
                            type: number
                            minimum: 1
                            exclusiveMinimum: true
                            description: How many times the last week's high values a value may be.
                        required:
                          - field
                          - factor
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: "(has(self.freshness) ? 1 : 0) + (has(self.volume) ? 1 : 0) + (has(self.sum) ? 1 : 0) +
                          (has(self.unique) ? 1 : 0) + (has(self.outlier) ? 1 : 0) == 1"
                        message: set one of freshness, volume, sum, unique, outlier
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
