format: 1
test: reads an object that has every guarded and identifying path
playbook: aws-instance-root-size
config: { root_block_device: [{ volume_size: 20 }] }
state: { id: i-1, root_block_device: [{ volume_id: vol-1 }] }
response:
  volumeSet:
    - volumeId: vol-1
      size: "20"
      status: in-use
      volumeType: gp3
      throughput: "125"
      encrypted: "true"
      kmsKeyId: arn:aws:kms:us-east-1:123456789012:key/5bfcb011
      attachmentSet: [{ instanceId: i-1 }]
expect: { status: in_sync }
