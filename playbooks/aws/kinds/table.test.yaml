format: 1
test: reads an object that has every guarded and identifying path
playbook: aws-table-encryption
config: { server_side_encryption: [{ enabled: true }] }
state: { id: orders }
response:
  Table:
    TableName: orders
    TableArn: arn:aws:dynamodb:us-east-1:123456789012:table/orders
    TableId: 5bfcb011-6f0e-4c1d-9a57-0d1c2b3a4e5f
    TableStatus: ACTIVE
    SSEDescription: { Status: ENABLED, SSEType: KMS }
    BillingModeSummary: { BillingMode: PAY_PER_REQUEST }
    StreamSpecification: { StreamEnabled: true, StreamViewType: KEYS_ONLY }
    DeletionProtectionEnabled: true
expect: { status: in_sync }
