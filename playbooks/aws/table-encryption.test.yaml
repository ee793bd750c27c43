format: 1
test: turns encryption on, and waits for it
playbook: aws-table-encryption
config: { server_side_encryption: [{ enabled: true }] }
state: { id: orders }
response: { Table: { TableName: orders, TableStatus: ACTIVE } }
expect:
  status: repair
  risks: [cost, access]
  changes: [{ path: SSEDescription.Status, wanted: ENABLED }]
  reason: Discard saved Terraform plans
writes:
  - action: DynamoDB_20120810.UpdateTable
    body: { TableName: orders, SSESpecification: { Enabled: true, SSEType: KMS } }
    then:
      - { Table: { SSEDescription: { Status: UPDATING } } }
      - { Table: { SSEDescription: { Status: ENABLED, SSEType: KMS } } }
---
format: 1
test: leaves an encrypted table alone, whatever its key
playbook: aws-table-encryption
config:
  server_side_encryption:
    - { enabled: true, kms_key_arn: "arn:aws:kms:us-east-1:123456789012:key/5bfcb011" }
state: { id: orders }
response:
  Table:
    TableName: orders
    TableStatus: ACTIVE
    SSEDescription: { Status: ENABLED, SSEType: KMS }
expect: { status: in_sync }
---
format: 1
test: never turns encryption off
playbook: aws-table-encryption
config: { server_side_encryption: [{ enabled: false }] }
state: { id: orders }
response:
  Table:
    TableName: orders
    TableStatus: ACTIVE
    SSEDescription: { Status: ENABLED, SSEType: KMS }
expect: { status: skipped }
---
format: 1
test: asks nothing when the block is omitted
playbook: aws-table-encryption
config: { hash_key: id }
state: { id: orders }
response: { Table: { TableName: orders, TableStatus: ACTIVE } }
expect: { status: skipped }
---
format: 1
test: leaves a key that the config names to the provider
playbook: aws-table-encryption
config:
  server_side_encryption:
    - { enabled: true, kms_key_arn: "arn:aws:kms:us-east-1:123456789012:key/5bfcb011" }
state: { id: orders }
response: { Table: { TableName: orders, TableStatus: ACTIVE } }
expect:
  status: blocked
  changes: [{ path: SSEDescription.Status, wanted: ENABLED }]
  reason: Run terraform apply
---
format: 1
test: holds a table that is being updated
playbook: aws-table-encryption
config: { server_side_encryption: [{ enabled: true }] }
state: { id: orders }
response: { Table: { TableName: orders, TableStatus: UPDATING } }
expect:
  status: held
  risks: [cost, access]
  changes: [{ path: SSEDescription.Status, wanted: ENABLED }]
  reason: It is UPDATING
---
format: 1
test: holds a table whose key is changing
playbook: aws-table-encryption
config: { server_side_encryption: [{ enabled: true }] }
state: { id: orders }
response:
  Table:
    TableName: orders
    TableStatus: ACTIVE
    SSEDescription: { Status: UPDATING, SSEType: KMS }
expect:
  status: held
  risks: [cost, access]
  changes: [{ path: SSEDescription.Status, live: UPDATING, wanted: ENABLED }]
  reason: It is UPDATING
---
format: 1
test: leaves a table that is being deleted alone
playbook: aws-table-encryption
config: { server_side_encryption: [{ enabled: true }] }
state: { id: orders }
response: { Table: { TableName: orders, TableStatus: DELETING } }
expect:
  status: blocked
  changes: [{ path: SSEDescription.Status, wanted: ENABLED }]
  reason: The table is DELETING
---
format: 1
test: refuses a global table
playbook: aws-table-encryption
config: { server_side_encryption: [{ enabled: true }] }
state: { id: orders }
response:
  Table: { TableName: orders, TableStatus: ACTIVE, Replicas: [{ RegionName: eu-west-1 }] }
expect:
  status: blocked
  changes: [{ path: SSEDescription.Status, wanted: ENABLED }]
  reason: has replicas
