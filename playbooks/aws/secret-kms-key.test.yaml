format: 1
test: removes a key that is set to null
playbook: aws-secret-kms-key
config: { kms_key_id: null }
state: { id: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf" }
response:
  ARN: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf"
  Name: db
  KmsKeyId: alias/own
expect:
  status: repair
  risks: [access]
  changes: [{ path: KmsKeyId, live: alias/own }]
  reason: Keep the old key enabled
writes:
  - action: secretsmanager.UpdateSecret
    body:
      SecretId: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf"
      KmsKeyId: ""
      ClientRequestToken: REQUEST_ID
    then: { KmsKeyId: null }
---
format: 1
test: takes an empty key for null
playbook: aws-secret-kms-key
config: { kms_key_id: "" }
state: { id: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf" }
response:
  ARN: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf"
  Name: db
  KmsKeyId: alias/own
expect:
  status: repair
  risks: [access]
  changes: [{ path: KmsKeyId, live: alias/own }]
writes:
  - action: secretsmanager.UpdateSecret
    body:
      SecretId: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf"
      KmsKeyId: ""
      ClientRequestToken: REQUEST_ID
    then: { KmsKeyId: null }
---
format: 1
test: leaves a secret with no key alone
playbook: aws-secret-kms-key
config: { kms_key_id: null }
state: { id: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf" }
response: { ARN: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf", Name: db }
expect: { status: in_sync }
---
format: 1
test: knows the key that AWS manages by its alias
playbook: aws-secret-kms-key
config: { kms_key_id: null }
state: { id: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf" }
response:
  ARN: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf"
  Name: db
  KmsKeyId: "arn:aws:kms:us-east-1:123456789012:alias/aws/secretsmanager"
expect: { status: in_sync }
---
format: 1
test: asks nothing when the key is omitted
playbook: aws-secret-kms-key
config: { name: db }
state: { id: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf" }
response:
  ARN: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf"
  Name: db
  KmsKeyId: alias/own
expect: { status: skipped }
---
format: 1
test: leaves a change of key to the provider
playbook: aws-secret-kms-key
config: { kms_key_id: alias/other }
state: { id: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf" }
response:
  ARN: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf"
  Name: db
  KmsKeyId: alias/own
expect: { status: skipped }
---
format: 1
test: leaves a secret that is to be deleted alone
playbook: aws-secret-kms-key
config: { kms_key_id: null }
state: { id: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf" }
response:
  ARN: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf"
  Name: db
  KmsKeyId: alias/own
  DeletedDate: 1729166400
expect:
  status: blocked
  changes: [{ path: KmsKeyId, live: alias/own }]
  reason: scheduled for deletion
---
format: 1
test: refuses a secret that another service manages
playbook: aws-secret-kms-key
config: { kms_key_id: null }
state: { id: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf" }
response:
  ARN: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf"
  Name: db
  KmsKeyId: alias/own
  OwningService: rds
expect:
  status: blocked
  changes: [{ path: KmsKeyId, live: alias/own }]
  reason: managed by rds
