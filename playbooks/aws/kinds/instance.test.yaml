format: 1
test: reads an object that has every guarded and identifying path
playbook: aws-instance-placement-group
config: { placement_group: db }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: running }
          instanceType: m7i.large
          privateIpAddress: 10.0.0.7
          placement: { groupName: db, availabilityZone: us-east-1a, tenancy: default }
expect: { status: in_sync }
