format: 1
kind: aws/secret
noun: secret
api:
  cloud: aws
  service: secretsmanager
  service_id: Secrets Manager
  protocol: json1.1
permissions:
  read: [secretsmanager:DescribeSecret, secretsmanager:ListSecrets]
  # Those of KMS are for the key that the secret leaves or, in an undo, returns to.
  write: [secretsmanager:UpdateSecret, kms:Decrypt, kms:Encrypt, kms:GenerateDataKey]

id: "{{ state.id }}"
name: "{{ live.Name }}"

# Neither call returns a secret's value.
read:
  action: secretsmanager.DescribeSecret
  body:
    SecretId: "{{ id }}"

list:
  action: secretsmanager.ListSecrets
  body:
    MaxResults: 100
  items: SecretList
  id: "{{ it.ARN }}"
  # By up to five minutes.
  lags: true

witness: [name, region]
identity:
  arn: ARN

readonly: [LastChangedDate, LastAccessedDate, VersionIdsToStages]
guard: [Name, Description, RotationEnabled, RotationLambdaARN, RotationRules, Tags]

rules:
  - when: live | at("DeletedDate") is not none
    then: blocked
    reason: The secret is scheduled for deletion.
  - when: live | at("OwningService") is not none
    then: blocked
    reason: The secret is managed by {{ live.OwningService }}. Change it there.

write:
  - action: secretsmanager.UpdateSecret
    covers: [KmsKeyId]
    body:
      SecretId: "{{ id }}"
      # An empty key selects the one that AWS manages.
      KmsKeyId: "{{ after | at('KmsKeyId') or '' }}"
      # The SDKs invent this token. A plain call must bring its own.
      ClientRequestToken: "{{ request_id }}"
