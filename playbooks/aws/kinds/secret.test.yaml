format: 1
test: reads an object that has every guarded and identifying path
playbook: aws-secret-kms-key
config: { kms_key_id: null }
state: { id: &arn "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf" }
response:
  ARN: *arn
  Name: db
  Description: The database's password.
  RotationEnabled: true
  RotationLambdaARN: arn:aws:lambda:us-east-1:123456789012:function:rotate
  RotationRules: { AutomaticallyAfterDays: 30 }
  Tags: [{ Key: team, Value: data }]
expect: { status: in_sync }
